from importlib.metadata import distributions

from joust_runner.project_needs import Project

METADATA = """Name: Shop
Version: 1
Provides-Extra: test
Provides-Extra: fast
Requires-Dist: attrs>=20
Requires-Dist: old; python_version < "3"
Requires-Dist: numpy; extra == "fast"
Requires-Dist: shop[fast]; extra == "test"
Requires-Dist: freezegun; extra == "test"
"""


def needs(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    return Project(root, next(iter(distributions(path=[str(root)])), None)).describe()


def test_extras_lead_to_other_extras_and_markers_apply(tmp_path):
    found = needs(tmp_path, {"shop-1.dist-info/METADATA": METADATA, "requirements-dev.txt": "sphinx"})
    assert (found["requirements"], set(found["for_tests"])) == (["attrs>=20"], {"attrs>=20", "numpy", "freezegun"})


def test_tox_comes_before_the_developers_tools_and_no_address_is_kept(tmp_path):
    tox = (
        "[base]\ndeps = mock\n[testenv]\ndeps =\n {[base]deps}\n py27: six\n -r{toxinidir}/more.txt\n"
        "setenv =\n MODE = quick\n DATA = {envdir}\ncommands = pytest -v --cov=x --doctest-modules {posargs}"
    )
    more = "\ufeffa==1 \\\r\n  --hash=sha256:0  # why\r\ngit+https://me:hunter2@host/b.git"
    found = needs(tmp_path, {"tox.ini": tox, "more.txt": more, "requirements-dev.txt": "sphinx"})
    assert (found["for_tests"], found["env"]) == (["mock", "a==1"], {"MODE": "quick"})
    assert len(found["not_carried_over"]) == 3 and "hunter2" not in str(found)


def test_a_lock_file_for_several_pythons_gives_a_range(tmp_path):
    lock = "".join(f"[[package]]\nname = 'a'\nversion = '{version}'\n" for version in ("1.10", "1.9"))
    assert needs(tmp_path, {"uv.lock": lock})["locked"] == ["a>=1.9,<=1.10"]
