"""Starts the runner as the harness does, on a subject and a suite that a test gives."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import joust_runner

FARE = """\
LIMIT = 3

def fare(zone):
    if zone > LIMIT:
        return 9
    return zone
"""


@pytest.fixture
def write(tmp_path):
    def write_files(folder, files):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / folder

    return write_files


@pytest.fixture
def run_runner(write):
    """Gives the events."""

    def run(mode, files, tests=(), **fields):
        root, suite = write("root", {"shop/__init__.py": "", "shop/fare.py": FARE}), write("home/tests", files)
        write("home", {"pytest.ini": ""})
        request = {"mode": mode, "root": str(root), "module": "shop.fare", "file": "shop/fare.py", "suite": str(suite)}
        request |= {"tests": [{"class": file, "method": name} for file, name in tests], "left_out": []}
        request |= {"difference": None, "mutant": None, "suspect": None, "mutants": None, "code_bound": [], **fields}
        request |= {"home": str(suite.parent), "packages": str(suite), "is_project": False, "chosen": None}
        request |= {"is_addition": False}
        start = "from joust_runner.program import main; main()"
        command = ["bash", "-c", 'exec "$0" -B -P -c "$1" 3<&0 4>&1 </dev/null >&2', sys.executable, start]
        environment = os.environ | {"PYTHONPATH": str(Path(joust_runner.__file__).parent.parent)}
        requests = f"token\n{json.dumps(request)}\n".encode()
        said = subprocess.run(command, input=requests, stdout=subprocess.PIPE, cwd=suite.parent, env=environment)
        return [json.loads(line.removeprefix(b"token")) for line in said.stdout.splitlines()]

    return run
