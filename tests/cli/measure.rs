//! Counting, compiling, broken tests, coverage and the real fault.

use serde_json::json;

use crate::support::{ADDS, Desk, FIXTURES, assert_has, counts, items};

#[test]
fn a_complete_suite_earns_everything() {
    let desk = Desk::new();
    desk.write("tests/TillTest.java", std::fs::read(format!("{FIXTURES}/TillTest.java")).unwrap());
    insta::assert_snapshot!(desk.joust("measure --subject TILL --tests tests"), @r"
    classes   1, 0 uncompilable
    tests     2, 0 broken
    lines     6 of 6 (100.0%)
    branches  4 of 4 (100.0%)
    mutants   8 of 8 (100.0%) killed, 0 of them by timing out; 8 covered
    fault     found by 1 test(s), such as TillTest#fiftyShipsFree
    ");
}

#[test]
fn tests_are_the_methods_that_junit_would_run() {
    let desk = Desk::new();
    desk.source("Base", &format!("public abstract class Base {{ {ADDS} }}"))
        .source("Heir", "public class Heir extends Base { @Ignore @Test public void no() { fail(); } }")
        .source("Driver", "@RunWith(Suite.class) @Suite.SuiteClasses(Heir.class) public class Driver {}")
        .source("Off", "@Ignore public class Off { @Test public void no() { fail(); } }")
        .source(
            "Old",
            "public class Old extends junit.framework.TestCase { public void testIt() {} public void help() {} }",
        )
        .source("Outer", "public class Outer { public static class Inner { @Test public void nested() {} } }")
        .source(
            "Rows",
            "@RunWith(Parameterized.class) public class Rows { @Parameterized.Parameter public int n;
             @Parameterized.Parameters public static Object[] rows() { return new Object[] {1, 2, 3}; }
             @Test public void positive() { assertTrue(n > 0); } @Test public void odd() { assertEquals(1, n % 2); } }",
        );
    assert_eq!(counts(&desk.measure()), [4, 0, 5, 1, 4, 2]);
}

#[test]
fn what_does_not_compile_costs_only_itself_and_its_dependants() {
    let desk = Desk::new();
    desk.class("Good", ADDS)
        .source("Helper", "public class Helper { static void help() { missing(); } }")
        .class("Needy", "@Test public void a() { Helper.help(); } @Test public void b() {}")
        .write("tests/Cut.java", "public class Cut { void half( ")
        .write("tests/Bare.java", "public class Bare { @Test public void unimported() {} }")
        .write("tests/Latin.java", b"public class Latin { @org.junit.Test public void a() { String s = \"\xe9\"; } }")
        .write("tests/module-info.java", "module spoiler {}")
        .write("tests/a/Twin.java", "public class Twin { @org.junit.Test public void a() { missing(); } }")
        .write("tests/b/Twin.java", "public class Twin { @org.junit.Test public void a() {} }")
        .write("tests/c/Twin.java", "public class Twin { @org.junit.Test public void a() {} }");
    for jdk in ["", " --jdk 8"] {
        let measured = desk.json(&format!("measure --subject TILL --tests tests{jdk}"));
        let files: Vec<_> = items(&measured["details"]["uncompilable"]).iter().map(|file| &file["file"]).collect();
        assert_eq!(
            files,
            ["Bare.java", "Cut.java", "Helper.java", "Latin.java", "Needy.java", "a/Twin.java", "c/Twin.java"]
        );
        assert_eq!(counts(&measured), [8, 6, 8, 0, 4, 2]);
    }
}

#[test]
fn the_heir_of_an_uncompilable_base_is_an_uncompilable_test_class() {
    let desk = Desk::new();
    desk.source("Base", "public abstract class Base { @Test public void a() { missing(); } }");
    desk.source("Heir", "public class Heir extends Base {}");
    assert_eq!(counts(&desk.measure()), [1, 1, 1, 0, 0, 0]);
}

#[test]
fn a_suite_replaces_no_class_of_the_subject_or_junit_and_sees_none_of_joust() {
    let desk = Desk::new();
    desk.write("tests/Till.java", "package shop; public class Till { public int total() { return 7; } }")
        .write("tests/Assert.java", "package org.junit; public class Assert { public static void fail() {} }")
        .class("Good", ADDS)
        .class("Fails", "@Test public void a() { fail(); }")
        .class("Blind", "@Test(expected = ClassNotFoundException.class) public void a() throws Exception { Class.forName(\"org.objectweb.asm.Type\"); }");
    assert_eq!(counts(&desk.measure()), [3, 0, 3, 1, 4, 2]);
}

#[test]
fn each_broken_test_is_recorded_with_its_reason() {
    let desk = Desk::new();
    desk.write("limits.yaml", "test: 2").class("Good", ADDS).class(
        "Bad",
        "static boolean primed;
         @Test public void a_fails() { primed = true; fail(\"\\u001b[2J\"); }
         @Test public void b_needs_a() { assertTrue(primed); new Till().isOpen(); }
         @Test public void c_exits() { System.exit(0); }
         @Test public void d_sleeps() throws Exception { Thread.sleep(600000); }",
    );
    desk.class("Torn", "@AfterClass public static void down() { fail(); } @Test public void a() {}");
    let measured = desk.json("measure --subject TILL --tests tests --limits limits.yaml");
    let broken: Vec<_> =
        items(&measured["details"]["broken"]).iter().map(|b| json!([b["method"], b["why"], b["always"]])).collect();
    let expected = json!([
        ["a_fails", "failed", true],
        ["b_needs_a", "failed", false],
        ["c_exits", "ended_jvm", true],
        ["d_sleeps", "timed_out", true],
        ["a", "failed", true]
    ]);
    assert_eq!(json!(broken), expected);
    assert_eq!(counts(&measured), [3, 0, 6, 5, 4, 2]);
}

#[test]
fn a_tests_message_reaches_the_terminal_as_text() {
    let desk = Desk::new();
    desk.class("Loud", "@Test public void a() { fail(\"\\033[2J\\nfault     found\"); }");
    assert_has(&desk.joust("measure --subject TILL --tests tests"), r"AssertionError: \u{1b}[2J\nfault     found");
}

#[test]
fn coin_tosses_are_removed_and_called_flaky() {
    let desk = Desk::new();
    let toss =
        |n| format!("@Test public void t{n}() {{ assertTrue(new java.security.SecureRandom().nextBoolean()); }}");
    desk.class("Coins", &(0..60).map(toss).collect::<String>());
    let measured = desk.measure();
    let flaky = items(&measured["details"]["broken"]).iter().filter(|broken| broken["always"] == false).count();
    assert!(counts(&measured)[3] >= 50 && flaky >= 40, "{measured}");
}

#[test]
fn neither_a_linkage_error_nor_what_follows_from_it_reveals_the_fault() {
    let desk = Desk::new();
    desk.class(
        "Api",
        "static boolean ready;
         @Test public void a() { new Till().isOpen(); ready = true; }
         @Test public void b() { assertTrue(ready); }
         @Test(expected = IllegalStateException.class) public void c() { new Till().isOpen(); throw new IllegalStateException(); }",
    );
    assert_eq!(desk.measure()["fault_found"], false);
    desk.class("Real", "@Test public void a() { Till t = new Till(); t.add(50); assertTrue(t.shipsFree()); }");
    assert_eq!(desk.measure()["revealing_tests"], 1);
}

#[test]
fn tests_run_in_pinned_surroundings_that_a_subject_can_change() {
    let desk = Desk::new();
    desk.subject("public static int one() { return 1; }");
    desk.write("s.yaml", desk.read("s.yaml") + "jdk: 8\ntimezone: Asia/Tokyo\njvm_args: [-Dflavour=mint]\n").class(
        "Here",
        r#"@Test public void java() { assertEquals("1.8", System.getProperty("java.specification.version")); }
           @Test public void zone() { assertEquals("Asia/Tokyo", TimeZone.getDefault().getID()); }
           @Test public void argument() { assertEquals("mint", System.getProperty("flavour")); }
           @Test public void locale() { assertEquals(Locale.US, Locale.getDefault()); assertEquals(2, "é".getBytes().length); }
           @Test(expected = AssertionError.class) public void assertions() { assert S.one() == 2; }
           @Test public void noInput() throws Exception { assertEquals(-1, System.in.read()); }"#,
    );
    let measured = desk.json("measure --subject s.yaml --tests tests");
    assert_eq!((counts(&measured), &measured["fault_found"]), ([1, 0, 6, 0, 1, 0], &json!(null)));
}

#[test]
fn nested_classes_count_and_a_line_that_they_share_counts_once() {
    let desk = Desk::new();
    desk.subject("public static Object make() { return new Object() { public int hashCode() { return 4; } }; }");
    desk.class("T", "@Test public void a() { assertEquals(4, S.make().hashCode()); }");
    let measured = desk.json("measure --subject s.yaml --tests tests");
    assert_eq!((&measured["lines"], &measured["mutants"]["killed"]), (&json!({"total": 2, "covered": 1}), &json!(2)));
}

#[test]
fn each_line_names_its_file_and_verbose_shows_the_commands_and_messages() {
    let desk = Desk::new();
    let output = desk.class("T", ADDS).command("measure --subject TILL --tests tests --json -v").output().unwrap();
    let measured: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(measured["details"]["lines"][0]["file"], "shop/Till.java");
    let said = String::from_utf8(output.stderr).unwrap();
    for part in ["bwrap --unshare-pid", "joust.compiler.Main", "verb=compile", " -> "] {
        assert_has(&said, part);
    }
}
