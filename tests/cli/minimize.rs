//! `joust minimize`.

use serde_json::{Value, json};

use crate::frameworks::mixed_suite;
use crate::support::{ADDS, Desk, assert_has, counts, items};

const MINIMIZE: &str = "minimize --subject s.yaml --tests tests --out small";

fn numbers() -> Desk {
    let desk = Desk::new();
    desk.subject(&(1..=6).map(|n| format!("public static int n{n}() {{ return {n}; }}\n")).collect::<String>());
    desk
}

fn checking(name: &str, numbers: &[u32]) -> String {
    let checks: String = numbers.iter().map(|n| format!("assertEquals({n}, S.n{n}()); ")).collect();
    format!("    /** About {name}, é 😀. */\n    @Test public void {name}() {{ {checks}}}\n\n")
}

fn achieved(summary: &Value) -> [Option<&Value>; 4] {
    ["/lines", "/branches", "/mutants/killed", "/fault_found"].map(|at| summary.pointer(at))
}

/// Greedy would begin with `most`, and need three tests.
#[test]
fn the_smallest_suite_is_written_and_nothing_else() {
    let desk = numbers();
    let kept = [checking("low", &[1, 2, 3]), checking("upper", &[4, 5, 6])];
    desk.class(
        "A",
        &[checking("most", &[1, 2, 4, 5]), kept.concat(), "@Test public void bad() { fail(); }".into()].concat(),
    )
    .class("B", &checking("again", &[3]))
    .source("All", "@RunWith(Suite.class) @Suite.SuiteClasses({A.class, B.class}) public class All {}")
    .class("Wrong", "@Test public void t() { missing(); }")
    .write("tests/data.txt", "kept");
    let found = desk.json(&format!("{MINIMIZE} --matrix kills.csv"));
    assert_eq!((&found["optimal"], &found["needed"]), (&json!(true), &json!(0)));
    assert_eq!(achieved(&found["before"]), achieved(&found["after"]));
    assert_eq!(counts(&desk.json("measure --subject s.yaml --tests small")), [1, 0, 2, 0, 6, 6]);
    let left = desk.read("small/A.java");
    assert_has(&left, kept.concat().trim());
    assert!(!left.contains("most") && !left.contains("bad"), "{left}");
    assert_eq!((desk.path("small").read_dir().unwrap().count(), desk.read("small/data.txt")), (2, "kept".into()));

    let kills = desk.read("kills.csv");
    let rows = ["A#low,1,1,1,0,0,0", "A#most,1,1,0,1,1,0", "A#upper,0,0,0,1,1,1", "B#again,0,0,1,0,0,0"];
    assert_eq!(kills.lines().skip(1).collect::<Vec<_>>(), rows);
    assert_has(&desk.fails(2, MINIMIZE), "small is there already");

    let best = desk.json(&format!("{MINIMIZE}est --size 1"));
    assert_eq!(counts(&best["after"]), [1, 0, 1, 0, 4, 4]);
    assert_has(&desk.read("smallest/A.java"), "void most()");
}

#[test]
fn the_test_that_finds_the_fault_stays_and_outweighs_coverage() {
    let desk = Desk::new();
    let finds = "@Test public void finds() { Till t = new Till(); t.add(50); assertTrue(t.shipsFree()); }";
    let wide = "@Test public void wide() { Till t = new Till(); assertFalse(t.isOpen() || t.shipsFree());
        t.add(60); assertEquals(60, t.total()); assertTrue(t.isOpen() && t.shipsFree()); }";
    desk.class("T", &[ADDS, finds, wide].join("\n")).write("faults.yaml", "fault: 100");
    let found = desk.json("minimize --subject TILL --tests tests --out small");
    assert_eq!((achieved(&found["before"]), counts(&found["after"])[2]), (achieved(&found["after"]), 2));
    let one = desk.json("minimize --subject TILL --tests tests --out one --size 1 --rules faults.yaml");
    assert_eq!((&one["after"]["fault_found"], counts(&one["after"])[2]), (&json!(true), 1));
}

/// `d` passes only after `b`, and `f` kills only with what `e` computed.
#[test]
fn a_test_keeps_the_tests_that_it_needs() {
    let desk = numbers();
    desk.class(
        "T",
        "static boolean ready; static int three = 3;
        @Test public void a() {}
        @Test public void b() { ready = true; }
        @Test public void c() { S.n1(); }
        @Test public void d() { assertTrue(ready); assertEquals(1, S.n1()); S.n3(); }
        @Test public void e() { three = S.n3(); }
        @Test public void f() { assertEquals(3, three); helper(); }
        @Test public void g() {}
        void helper() { assertEquals(2, S.n2()); }",
    );
    let found = desk.json(&format!("{MINIMIZE} --matrix default.csv"));
    assert_eq!((counts(&found["after"]), &found["needed"]), ([1, 0, 4, 0, 3, 3], &json!(2)));
    let left = desk.read("small/T.java");
    assert_eq!(left.split("public void ").skip(1).map(|rest| &rest[..1]).collect::<String>(), "bdef");

    desk.joust(&format!("{MINIMIZE}er --reference --matrix reference.csv"));
    assert_eq!(desk.read("default.csv"), desk.read("reference.csv"));
}

/// `a` would do for `b` and `c`. The odds that the lucky tests all miss, or that one always hits, are below 1e-6.
#[test]
fn a_test_that_draws_is_a_last_resort_and_a_kill_by_chance_keeps_its_odds() {
    let desk = numbers();
    let lucky =
        |n| format!("@Test public void lucky{n}() {{ int n = S.n4(); if (Math.random() < 0.15) assertEquals(4, n); }}");
    let others = "@Test public void a() { Math.random(); assertEquals(1, S.n1()); assertEquals(2, S.n2()); }
        @Test public void b() { assertEquals(1, S.n1()); }
        @Test public void c() { assertEquals(2, S.n2()); }
        @Test public void timed1() { System.nanoTime(); assertEquals(3, S.n3()); }
        @Test public void timed2() { System.nanoTime(); assertEquals(3, S.n3()); }";
    desk.class("T", &((0..120).map(lucky).collect::<String>() + others));
    let found = desk.json(MINIMIZE);
    let [kill] = items(&found["by_chance"]) else { panic!("{found}") };
    assert_has(kill.as_str().unwrap(), "the kill of mutant 3 (line 7: ");
    let left = desk.read("small/T.java");
    assert_eq!(["a(", "b(", "c(", "timed"].map(|name| left.matches(&format!("void {name}")).count()), [0, 1, 1, 1]);
    assert!(left.matches("lucky").count() > 60, "{left}");
}

#[test]
fn every_kind_of_test_can_stay_or_go() {
    let desk = mixed_suite();
    desk.write(
        "tests/Spare.java",
        "import org.junit.jupiter.api.*; class Spare { @Test void kept() { Assertions.assertEquals(11, shop.S.n11()); }
        @Nested class Inner { @RepeatedTest(2) void idle() {} } @org.junit.jupiter.params.ParameterizedTest
        @org.junit.jupiter.params.provider.ValueSource(ints = 1) void idleToo(int row) {} }",
    );
    let found = desk.json(MINIMIZE);
    assert_eq!(achieved(&found["before"]), achieved(&found["after"]));
    assert_eq!(found["after"]["mutants"]["killed"], 11);
    assert!(!desk.read("small/Spare.java").contains("idle"));
}

#[test]
fn a_suite_that_reaches_nothing_is_refused() {
    let desk = numbers();
    desk.class("T", "@Test public void t() {}");
    assert_has(&desk.fails(2, MINIMIZE), "no stable test reaches");
    assert!(!desk.path("small").exists());
}
