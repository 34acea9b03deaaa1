//! `joust minimize`.

use assert_cmd::assert::OutputAssertExt;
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
    // A kill must repeat twice, so one failing test in 16 is credited, and those tried before it are left out as flaky.
    // With these odds, under one run in 3,000 leaves too few, or has a test that fails in all ten of its runs.
    let lucky =
        |n| format!("@Test public void lucky{n}() {{ int n = S.n4(); if (Math.random() < 0.25) assertEquals(4, n); }}");
    let others = "@Test public void a() { Math.random(); assertEquals(1, S.n1()); assertEquals(2, S.n2()); }
        @Test public void b() { assertEquals(1, S.n1()); }
        @Test public void c() { assertEquals(2, S.n2()); }
        @Test public void timed1() { System.nanoTime(); assertEquals(3, S.n3()); }
        @Test public void timed2() { System.nanoTime(); assertEquals(3, S.n3()); }";
    desk.class("T", &((0..240).map(lucky).collect::<String>() + others));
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

/// Such tests are only named like something that `all` uses: a method under test, a variable, a helper, a factory.
#[test]
fn a_test_stays_only_if_it_is_called() {
    let desk = numbers();
    let five = "import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;\r\nclass Five {\r
        @ParameterizedTest @MethodSource(\"rows\") void kept(int n) { org.junit.Assert.assertEquals(n, shop.S.n3()); } // mine\r
        @ParameterizedTest @MethodSource void rows(int n) {} // not mine\r
        static int[] rows() { return new int[] {3}; }\r\n}";
    desk.write("tests/Five.java", five).class(
        "T",
        "@Test public void n1() { fail(); } @Test public void two() {} @Test public void check() {}
        @Test public void called() {} void check(int n) { assertEquals(n, S.n2()); called(); }
        @Test public void all() { int two = 2; assertEquals(1, S.n1()); check(two); }",
    );
    let found = desk.json(MINIMIZE);
    assert_eq!(
        json!([counts(&found["after"]), found["needed"], found["optimal"]]),
        json!([[2, 0, 3, 0, 3, 3], 1, false])
    );
    let lines: Vec<_> = five.split_inclusive('\n').filter(|line| !line.contains("not mine")).collect();
    assert_eq!(desk.read("small/Five.java"), lines.concat());
}

#[test]
fn inherited_tests_and_emptied_classes_go_and_what_junit_needs_stays() {
    let desk = numbers();
    let base = format!(
        "public abstract class Base {{ @Test public void redone() {{}} {} {} }}",
        checking("spare", &[1]),
        checking("handed", &[2])
    );
    let heir = "public class Heir extends Base { @Override public void redone() { assertEquals(1, S.n1()); assertEquals(3, S.n3()); } }";
    let outer = format!(
        "@RunWith(org.junit.experimental.runners.Enclosed.class) public class Outer {{
        public static class Empty {{ {} }} public static class Full {{ {} }} }}",
        checking("idle", &[]),
        checking("four", &[4])
    );
    let three = "public class Three extends junit.framework.TestCase { public Three(String name) { super(name); }
        public void testListed() {} public void testFive() { assertEquals(5, S.n5()); }
        public static junit.framework.Test suite() { junit.framework.TestSuite all = new junit.framework.TestSuite();
            all.addTest(new Three(\"testListed\")); all.addTest(new Three(\"testFive\")); return all; } }";
    desk.source("Base", &base).source("Heir", heir).source("Outer", &outer).source("Three", three).class("Wrong", "?");
    let output = desk.command(&format!("{MINIMIZE} --json")).assert().success().get_output().clone();
    assert_has(&String::from_utf8(output.stderr).unwrap(), "Wrong.java does not compile, and is left out");
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(counts(&found["after"])[2..], [5, 0, 5, 5]);
    assert!(!desk.read("small/Base.java").contains("spare") && !desk.read("small/Outer.java").contains("Empty"));
    assert_has(&desk.read("small/Three.java"), "void testListed");
}

#[test]
fn a_suite_that_reaches_nothing_is_refused() {
    let desk = numbers();
    desk.class("T", "@Test public void t() {}");
    assert_has(&desk.fails(2, MINIMIZE), "no stable test reaches");
    assert!(!desk.path("small").exists());
}
