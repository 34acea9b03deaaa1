//! Which failures on the buggy version reveal its fault.

use serde_json::Value;

use super::{FARE, desk_with, measure};
use crate::support::items;

#[test]
fn a_name_that_the_buggy_version_lacks_reveals_nothing() {
    let fixed = format!("{FARE}LIMIT = 12\nclass Card:\n    def top_up(self): pass\ndef pay(amount, tip=0): pass\n");
    let buggy = format!("{}class Card: pass\ndef pay(amount): pass\n", FARE.replace('<', "<="));
    let desk = desk_with(&fixed, Some(&buggy));
    let tests = "import shop.fare\nfrom shop.fare import LIMIT, Card, fare, pay\n\
                 def test_constant(): assert LIMIT == 12\n\
                 def test_method(): Card().top_up()\n\
                 def test_asks(): assert hasattr(shop.fare, 'LIMIT')\n\
                 def test_keyword(): pay(1, tip=2)\n";
    desk.write("tests/test_a.py", tests);
    let measured = measure(&desk);
    assert_eq!((&measured["fault_found"], items(&measured["details"]["unlinked"]).len()), (&false.into(), 4));

    desk.write("tests/test_a.py", format!("{tests}def test_twelve(): assert fare(12) == 10"));
    assert_eq!(measure(&desk)["revealing_tests"], 1);
}

fn names(tests: &Value) -> Vec<&str> {
    items(tests).iter().map(|test| test["method"].as_str().unwrap()).collect()
}

#[test]
fn neither_does_a_new_field_constructor_constant_exception_or_member_of_an_enum() {
    let buggy = "import dataclasses, enum, typing\nON = False\n@dataclasses.dataclass\nclass Item:\n    name: str\n#1\n\
                 class Point(typing.NamedTuple):\n    x: int\n#2\nclass Kind(enum.Enum):\n    A = 'a'\n#3\n\
                 class Plain:\n    pass\n#4\n";
    let additions = [
        ("False", "True"),
        ("#1", "    tax: str = ''"),
        ("#2", "    y: str = ''"),
        ("#3", "    B = 'b'"),
        ("#4", "    def __init__(self, a): pass\nDEFAULT = None\nclass Refused(ValueError): pass"),
    ];
    let desk =
        desk_with(&additions.iter().fold(buggy.to_owned(), |text, (old, new)| text.replace(old, new)), Some(buggy));
    let tests = r#"
import pytest
from shop.fare import ON, DEFAULT, Item, Kind, Plain, Point, Refused
def test_field(): Item("a", tax="b")
def test_tuple(): Point(1, "b")
def test_constructor(): Plain(1)
def test_identity(): assert None is DEFAULT
def test_subclass(): assert issubclass(Refused, ValueError)
def test_by_name(): Kind["B"]
def test_by_value(): Kind("b")
@pytest.mark.parametrize("kind", [Kind.A, Kind.B])
def test_rows(kind): assert isinstance(kind, Kind)
"#;
    desk.write("tests/test_a.py", tests);
    let measured = measure(&desk);
    assert_eq!((names(&measured["details"]["revealing"]), names(&measured["details"]["unlinked"]).len()), (vec![], 8));

    desk.write("tests/test_a.py", format!("{tests}def test_on():\n    assert ON\n    assert None is DEFAULT"));
    assert_eq!(names(&measure(&desk)["details"]["revealing"]), ["test_on"]);
}

#[test]
fn a_name_that_the_buggy_code_itself_misses_is_its_fault() {
    let buggy = "ON = True\ndef root(x): return math.sqrt(x)\n\
                 class Cart:\n    def __init__(self): self.itmes = []\n    def count(self): return len(self.items)\n\
                 \x20   def empty(self): self.clear()\n";
    let desk =
        desk_with(&format!("import math\n{}    def clear(self): pass", buggy.replace("itmes", "items")), Some(buggy));
    let tests = "from shop.fare import Cart, root\n\
                 def test_attribute(): Cart().count()\ndef test_import(): root(4)\ndef test_method(): Cart().empty()";
    desk.write("tests/test_a.py", tests);
    assert_eq!(names(&measure(&desk)["details"]["revealing"]), ["test_attribute", "test_import", "test_method"]);
}

#[test]
fn it_depends_on_who_asked_which_object_for_what() {
    let buggy = r#"
import collections, contextlib, functools
def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper
@logged
def pay(amount): pass
@contextlib.contextmanager
def label(amount, unit): yield
def price():
    with label(3): pass
def send(text): pass
def forward(*args, **kwargs): return send(*args, timeout=3, **kwargs)
def refuse(): raise TypeError("pay() takes no such money")
Stop = collections.namedtuple("Stop", "zone")
class Other: pass
class Base:
    def go(self): pass
class Line(Base):
    def __init__(self): pass
    def first(self): return None
    def last(self): return Other()
"#;
    let fixes = [
        ("pay(amount)", "pay(amount, tip=0)"),
        ("amount, unit)", "amount, unit='')"),
        ("send(text)", "send(text, timeout=0)"),
        ("raise TypeError", "return str"),
        ("\"zone\")", "\"zone name\", defaults=[''])"),
        ("(self): pass\n    def first", "(self): self.name = 'red'\n    def go(self, fast=False): pass\n    def first"),
        ("return None", "return self"),
        ("return Other()", "return self"),
    ];
    let desk = desk_with(&fixes.iter().fold(buggy.to_owned(), |text, (old, new)| text.replace(old, new)), Some(buggy));
    let tests = r#"
import shop.plugin
from shop.fare import *
def test_api_attribute(): assert Line().name
def test_api_caught(): assert hasattr(Line(), "name")
def test_api_decorated(): pay(1, tip=2)
def test_api_field(): Stop(1).name
def test_api_inherited(): Line().go(fast=True)
def test_forwarded(): forward("a")
def test_in_base(): shop.plugin.hurry(Line())
def test_none(): Line().first().name
def test_other_class(): Line().last().name
def test_own_call(): price()
def test_own_words(): refuse()
"#;
    // pytest imports every module of a distribution that has a plug-in in its own way.
    desk.write("fixed/shop-1.dist-info/METADATA", "Name: shop\nVersion: 1");
    desk.write("fixed/shop/plugin.py", "def hurry(line): line.go(fast=True)");
    desk.write("fixed/shop-1.dist-info/entry_points.txt", "[pytest11]\nshop = shop.plugin");
    desk.write("fixed/shop-1.dist-info/RECORD", "shop/__init__.py,,\nshop/fare.py,,").write("tests/test_a.py", tests);
    let details = &measure(&desk)["details"];
    assert_eq!(
        names(&details["revealing"]),
        ["test_forwarded", "test_in_base", "test_none", "test_other_class", "test_own_call", "test_own_words"]
    );
    assert_eq!(names(&details["unlinked"]).len(), 5, "{details}");
}
