//! Bulky files of a tool's are copied only for tests that use them.

use crate::engines::{NOT_PLAIN, ONE};
use crate::python::{FARE, desk_with};
use crate::support::{Desk, counts};

/// The counts, and what was copied after all.
fn measure(desk: &Desk) -> ([u64; 4], String) {
    for number in 0..400 {
        desk.write(&format!("work/{}/{number}", ["hay", "straw"][number % 2]), "x");
    }
    let output =
        desk.command("--verbose measure --subject s.yaml --tests tests --workdir work --json").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let again = said.lines().filter_map(|line| line.split_once("the tests use ")?.1.split_once(", so they"));
    let [classes, _, tests, broken, _, killed] = counts(&serde_json::from_slice(&output.stdout).unwrap());
    ([classes, tests, broken, killed.min(1)], again.map(|(names, _)| names).collect())
}

#[test]
fn a_java_test_finds_what_it_looks_for_however_it_does_so() {
    for (body, again) in [
        (r#"Files.write(Paths.get("own"), new byte[1]);"#, ""),
        (r#"assertEquals(201, Files.walk(Paths.get("hay")).count());"#, ""),
        (r#"Files.write(Paths.get("HAY".toLowerCase(), "0"), new byte[1]);"#, r#"{"hay"}"#),
        (r#"assertTrue(Files.walk(Paths.get(".")).count() > 400);"#, r#"{"hay", "straw"}"#),
        (r#"if (S.one() != 1) Files.size(Paths.get("HAY".toLowerCase(), "0"));"#, r#"{"hay"}"#),
    ] {
        let desk = Desk::new();
        let test = format!("@Test public void a() throws Exception {{ {body} assertEquals(1, S.one()); }}");
        let test = test.replace("Files.", "java.nio.file.Files.").replace("Paths.", "java.nio.file.Paths.");
        desk.subject(ONE).class("T", &format!("{NOT_PLAIN} {test}"));
        assert_eq!(measure(&desk), ([1, 1, 0, 1], again.to_owned()), "{body}");
    }
}

#[test]
fn a_python_test_does_too() {
    for (body, again) in [
        ("open('own', 'w').close()", ""),
        ("import hay", r#"{"hay"}"#),
        ("assert len(list(pathlib.Path().rglob('*'))) > 400", r#"{"hay", "straw"}"#),
    ] {
        let desk = desk_with(FARE, None);
        let test = format!("import pathlib, shop.fare\ndef test_a():\n    {body}\n    assert shop.fare.fare(1) == 5");
        desk.write("tests/test_a.py", test);
        let (counts, copied) = measure(&desk);
        assert_eq!((counts, copied.as_str()), ([1, 1, 0, 1], again), "{body}");
    }
}
