"""Which files among a project's sources are its own tests."""

from joust_runner.project_tests import main

TEST = "def test_a(): pass"


def left_of(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    main("shop.fare", root)
    return sorted(str(file.relative_to(root)) for file in root.rglob("*"))


def test_tests_go_with_their_helpers_their_data_and_their_bytecode(tmp_path):
    tests = ["shop/test_fare.py", "shop/fare_test.py", "shop/tests.py", "shop/tests/unit/check.py", "test/test_a.py"]
    tests += ["shop/testfare.py", "shop/fare_tests.py", "shop/testing/check.py"]
    others = ["conftest.py", "shop/tests/__init__.py", "shop/tests/golden.txt", "shop/__pycache__/test_fare.a.pyc"]
    files = dict.fromkeys(tests, TEST) | dict.fromkeys([*others, "shop/fare.py"], "")
    assert left_of(tmp_path, files) == ["shop", "shop/__pycache__", "shop/fare.py", "shop/testing"]


def test_what_only_looks_like_a_test_stays(tmp_path):
    files = {
        "shop/fare.py": "def price():\n    from . import tests\n    import shop.test.client",
        "shop/tests.py": "def test_odd(n): return n % 2",
        "shop/t_test.py": "def p_value(): pass",
        "shop/test/__init__.py": "",
        "shop/test/client.py": "",
        "shop/test/runner.py": "",
    }
    left = left_of(tmp_path, files | {"shop/test/test_client.py": TEST})
    assert left == sorted([*files, "shop", "shop/test"])
