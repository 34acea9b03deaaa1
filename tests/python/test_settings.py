import pytest

from joust_runner.settings import find_settings, kept_options


@pytest.mark.parametrize(
    "given, kept",
    [
        ("-xvs --cov shop -n4 -m fast --cov-report=xml", "-xvs -m fast"),
        ("--cov --strict-markers --reruns 3 -n auto --import-mode importlib", "--strict-markers --import-mode importlib"),
        ("--co --count=2 -p no:warnings --ff --cov-branch -W=error", "--co -p no:warnings -W=error"),
    ],
)
def test_only_options_that_repeat_reorder_spread_or_measure_are_dropped(given, kept):
    assert kept_options(given.split()) == kept.split()


def test_the_nearest_file_with_a_section_for_pytest_counts(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/tox.ini").write_text("[tox]")
    (tmp_path / "pyproject.toml").write_text("[tool.pytest]\naddopts = ['-k', 'a or b']")
    (tmp_path / "setup.cfg").write_text("[tool:pytest]\naddopts = -q")
    assert find_settings([tmp_path / "tests", tmp_path]).words("addopts") == ["-k", "a or b"]
