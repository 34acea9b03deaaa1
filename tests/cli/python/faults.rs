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
