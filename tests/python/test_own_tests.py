from joust_runner.own_tests import main

FILES = {
    "root/shop/__init__.py": "",
    "root/shop/fare.py": "",
    "root/shop/till.py": "from . import fare",
    "root/shop/other.py": "",
    "project/tests/helper.py": "import shop.till",
    "project/tests/test_by_helper.py": "import helper",
    "project/tests/test_by_text.py": "patch('shop.fare.rate')",
    "project/tests/test_by_process.py": "run(['python', '-m', 'shop'])",
    "project/tests/test_other.py": "from shop import other",
    "project/tests/inner/conftest.py": "from shop.fare import rate",
    "project/tests/inner/test_by_fixture.py": "",
    "project/build/test_built.py": "import shop.fare",
}


def chosen(folder, *wanted):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    found = main(folder / "project", folder / "project", folder / "root", [folder / name for name in wanted])
    return sorted(name.rpartition("test_")[2].removesuffix(".py") for name in found)


def test_a_test_reaches_a_module_by_imports_fixtures_and_names(tmp_path):
    reaching = ["by_fixture", "by_helper", "by_process", "by_text"]
    assert chosen(tmp_path) == [*reaching, "other"]
    assert chosen(tmp_path, "root/shop/fare.py") == reaching
    assert chosen(tmp_path, "root/shop/fare.py", "project/tests/helper.py") == ["by_helper"]
