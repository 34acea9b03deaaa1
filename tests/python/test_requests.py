"""How the runner reads its requests."""

import json
import os
from random import Random

import pytest

from joust_runner import channel

SUITE = {"test_a.py": "from shop.fare import fare\ndef test_low(): fare(1)\ndef test_high(): fare(4)\n"}


@pytest.fixture
def channel_with(monkeypatch):
    reader, writer = os.pipe()
    monkeypatch.setattr(channel, "REQUESTS", reader)
    monkeypatch.setattr(channel, "EVENTS", writer)

    def open_channel(*requests):
        os.write(writer, "".join(["token\n", *(json.dumps(it, ensure_ascii=False) + "\n" for it in requests)]).encode())
        return channel.Channel()

    yield open_channel
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("seed", range(50))
def test_any_text_survives_a_request(seed, channel_with):
    random = Random(seed)
    texts = ["".join(random.choices('a=\\\t\n\rtné"\u2028', k=random.randrange(8))) for _ in range(3)]
    assert channel_with({"left_out": texts}).receive_start()["left_out"] == texts


def test_requests_are_read_although_a_test_has_patched_json(channel_with, monkeypatch):
    waking = {"number": 1, "stops": [2], "mutant": 0}
    opened = channel_with({}, waking)
    monkeypatch.setattr(json, "loads", None)
    monkeypatch.setattr(json.JSONDecoder, "decode", None)
    opened.wait()
    assert opened.receive_waking() == waking


@pytest.mark.parametrize(("name", "is_used"), [("test_low", False), ("test_high", True)])
def test_the_request_names_the_tests_and_the_mutant(run_runner, name, is_used):
    mutant, suspect = {"statement": [5, 5], "acts_at_import": False}, {"test": 0, "after_ms": 60_000}
    events = run_runner("traced", SUITE, [("test_a.py", name)], mutant=mutant, suspect=suspect)
    assert {"started": 0} in events and events[-1] == "done"
    assert ("used" in events) == is_used
