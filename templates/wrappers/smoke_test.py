import importlib


def test_module_has_a_public_name() -> None:
    module = importlib.import_module("MODULE_UNDER_TEST")
    assert any(not name.startswith("_") for name in vars(module))
