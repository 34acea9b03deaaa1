//! Subjects from a patch, and picked from a project.

use std::fs;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, FIXTURES, assert_has};

fn with_winner() -> Desk {
    let desk = Desk::new();
    desk.write("tests/TillTest.java", fs::read(format!("{FIXTURES}/TillTest.java")).unwrap());
    desk
}

#[test]
fn a_patch_on_the_fixed_sources_is_the_buggy_version() {
    let desk = with_winner();
    let diff = |from: &str, to: &str| {
        let output = Command::new("diff").args(["-ru", from, to]).current_dir(FIXTURES).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let subject = |buggy: &str| {
        desk.write("s.yaml", format!("id: S\nclass: shop.Till\nfixed: {{sources: {FIXTURES}/fixed}}\nbuggy: {buggy}"))
    };
    let measure = "measure --subject s.yaml --tests tests";
    desk.write("bug.patch", format!("\u{feff}{}", diff("fixed", "buggy").replace('\n', "\r\n")))
        .write("fix.patch", diff("buggy", "fixed"))
        .write("other.patch", diff("fixed", "buggy").replace("cents", "pence"));
    assert_eq!(subject("{patch: bug.patch}").json(measure)["fault_found"], true);
    assert_has(
        &subject("{patch: fix.patch}").fails(2, measure),
        "s.yaml:4: buggy: subject S: fix.patch applies only the other way round",
    );
    assert_eq!(subject("{patch: fix.patch, reverse: true}").json(measure)["fault_found"], true);
    assert_has(&subject("{patch: other.patch}").fails(2, measure), "Hunk #1 FAILED");
}

#[test]
fn only_public_concrete_complex_classes_that_load_are_picked_by_the_seed() {
    let desk = Desk::new();
    let branches = |count| format!("public int f(int n) {{ {} return n; }}", "if (n > 9) { n--; }".repeat(count));
    for (name, kind, body) in [
        ("A", "public", branches(4)),
        ("B", "public final", branches(9)),
        ("C", "public", branches(4)),
        ("Simple", "public", branches(3) + &format!("public static class Nested {{ {} }}", branches(4))),
        ("Hidden", "", branches(4)),
        ("Base", "public abstract", branches(4)),
        ("Unloadable", "public", branches(4) + "static int n = Integer.parseInt(\"x\");"),
    ] {
        desk.write(&format!("p/src/main/java/p/{name}.java"), format!("package p; {kind} class {name} {{ {body} }}"));
    }
    let build = "mkdir -p target/classes && javac -g -d target/classes src/main/java/p/*.java";
    Command::new("sh").args(["-c", build]).current_dir(desk.path("p")).assert().success();

    desk.joust("subjects pick p --out all");
    let ids: Vec<String> = desk.joust("subjects list all").lines().map(|line| line[..6].to_owned()).collect();
    assert_eq!(ids, ["A  p.A", "B  p.B", "C  p.C"]);
    assert_has(&desk.read("all/A.yaml"), "p/src/main/java");
    let pick = |seed, out| desk.joust(&format!("subjects pick p -n 1 --seed {seed} --out {out}")).replace(out, "");
    assert_eq!(pick(1, "one"), pick(1, "same"));
    assert_ne!(pick(1, "again"), pick(2, "other"));
}
