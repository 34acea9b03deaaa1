"""What `joust regress` learns of a version's modules."""

from joust_runner.fingerprints import fingerprints


def test_only_code_changes_a_digest(write):
    files = {
        "a.py": "def f(x): return 'a'\ndef g(): pass",
        "b.py": '"""Text."""\ndef f( x ):\n  "Text."\n  return (u"a")  # why\ndef g(): "Text."',
        "c.py": "def f(x): return 'b'\ndef g(): pass",
    }
    a, b, c = fingerprints(write("root", files)).values()
    assert a == b and a["digest"] != c["digest"]
    assert [a["methods"][name] == c["methods"][name] for name in "fg"] == [False, True]


def test_what_modules_use_declare_and_inherit(write):
    files = {
        "p/__init__.py": "from ._base import Base\nfrom .listed import *",
        "p/_base.py": "class Root:\n  def old(self): self.size = self._own = 1\nclass Base(Root):\n  def new(s): ...",
        "p/listed.py": "__all__ = ['a']\n__all__ += ['b']\na = b = c = 1\nclass Hidden: x = 1",
        "p/q/heir.py": "import os.path\nfrom .. import Base\nclass Base(Base[int]):\n  new = 1\n_own = LIMIT = 1",
        "p/ring.py": "from p.ring import A\nclass B(A): pass",
        "p/cut.py": "def f(",
        "p/tests/test_a.py": "",
    }
    found = fingerprints(write("root", files))
    assert set(found) == {"p", "p._base", "p.listed", "p.q.heir", "p.ring", "p.cut"} and found["p.cut"] is None
    assert [found[it]["declares"] for it in ("p", "p._base", "p.listed")] == [["Base", "a", "b"], None, ["a", "b"]]
    heir = found["p.q.heir"]
    assert (heir["uses"], heir["has_code"]) == (["os.path", "p", "p.Base"], False)
    assert (heir["declares"], heir["inherits"]) == (["Base", "Base.new", "LIMIT"], ["Base.old", "Base.size"])
