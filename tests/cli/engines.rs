//! The default engine gives the reference's verdict on every mutant, above all where state is shared.

use std::cell::Cell;
use std::path::Path;
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::support::{Desk, assert_has, items};

/// Asserts that the engines agree, and returns the default engine's verdicts.
///
/// The reference engine's side is stored under `verdicts/`, by the name of the test. `scripts/test --all` runs that
/// engine, and stores its side anew.
pub fn agreed(desk: &Desk, arguments: &str) -> Vec<Value> {
    thread_local!(static CALLS: Cell<usize> = const { Cell::new(1) });
    let (test, call) = (thread::current().name().unwrap().replace("::", "."), CALLS.replace(CALLS.get() + 1));
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cli/verdicts/{test}.{call}.json"));
    if env::var_os("JOUST_TEST_REFERENCE").is_some() {
        fs::write(&stored, format!("{}\n", by_reference(desk, arguments))).unwrap();
    }
    let text = fs::read(&stored).expect("no verdicts are stored; run scripts/test --all with the name of this test");
    agreed_with(desk, arguments, &serde_json::from_slice(&text).unwrap())
}

/// Like [`agreed`], for a suite that is not the same each time.
pub fn agreed_now(desk: &Desk, arguments: &str) -> Vec<Value> {
    agreed_with(desk, arguments, &by_reference(desk, arguments))
}

fn measure(desk: &Desk, arguments: &str) -> Value {
    if !desk.path("limits.yaml").exists() {
        desk.write("limits.yaml", "test: 3");
    }
    desk.json(&format!("measure {arguments} --limits limits.yaml"))
}

fn status(verdict: &Value) -> String {
    verdict["status"].as_str().unwrap().replace("timed_out", "killed")
}

fn by_reference(desk: &Desk, arguments: &str) -> Value {
    let found = measure(desk, &format!("{arguments} --reference"));
    let mutants: Vec<String> = items(&found["details"]["mutants"]).iter().map(status).collect();
    json!({"tests": found["tests"], "lines": found["lines"], "branches": found["branches"], "mutants": mutants})
}

fn agreed_with(desk: &Desk, arguments: &str, reference: &Value) -> Vec<Value> {
    let fast = measure(desk, arguments);
    assert_eq!(fast["tests"]["broken"], 0, "{}", fast["details"]["broken"]);
    assert_eq!(fast["tests"]["uncompilable_classes"], 0, "{}", fast["details"]["uncompilable"]);
    assert_eq!(fast["tests"], reference["tests"], "{}", fast["details"]["flaky"]);
    assert_eq!([&fast["lines"], &fast["branches"]], [&reference["lines"], &reference["branches"]]);
    let (verdicts, defined) = (items(&fast["details"]["mutants"]), items(&reference["mutants"]));
    assert_eq!(verdicts.len(), defined.len());
    for (ours, defined) in verdicts.iter().zip(defined) {
        assert_eq!(status(ours), *defined, "{ours}");
    }
    verdicts.to_vec()
}

/// The verdicts for a subject and its tests, each as `method status way`.
pub fn verdicts(subject: &str, tests: &str) -> Vec<String> {
    let desk = Desk::new();
    desk.subject(subject).class("T", tests);
    let line = |v: &Value| format!("{} {} {}", v["mutant"]["method"], v["status"], v["way"]).replace('"', "");
    agreed(&desk, "--subject s.yaml --tests tests").iter().map(line).collect()
}

/// A member that makes a class one for JUnit's runner, and so for copies of the JVM.
pub const NOT_PLAIN: &str = "@Before public void nothing() {}";

pub const ONE: &str = "public static int one() { return 1; }";

#[test]
fn independent_tests_are_picked_by_coverage() {
    let subject = format!("{ONE}\npublic static int two() {{ return 2; }}\npublic static int three() {{ return 3; }}");
    let tests = "@Test public void a() { assertEquals(1, S.one()); } @Test public void b() { S.two(); }";
    assert_eq!(
        verdicts(&subject, tests),
        ["one killed selected", "two survived selected", "three not_covered unreached"]
    );
}

#[test]
fn a_test_that_never_reaches_the_mutant_can_kill_it_through_state() {
    for (field, write, read) in [
        ("static int kept;", "kept = S.one();", "kept"),
        ("static final int[] KEPT = {7};", "KEPT[0] = S.one();", "KEPT[0]"),
        ("static final List<Integer> KEPT = new ArrayList<>();", "KEPT.add(S.one());", "(int) KEPT.get(0)"),
        (
            "static final List<Integer> ALL = new ArrayList<>(), VIEW = Collections.unmodifiableList(ALL);",
            "ALL.add(S.one());",
            "(int) VIEW.get(0)",
        ),
    ] {
        let tests =
            format!("{field} @Test public void a() {{ {write} }} @Test public void b() {{ assertEquals(1, {read}); }}");
        assert_eq!(verdicts(ONE, &tests), ["one killed in_order"], "{field}");
    }
}

#[test]
fn the_worker_leaves_state_that_it_cannot_see_to_copies() {
    for (field, write, read) in [
        ("static final ThreadLocal<Integer> KEPT = new ThreadLocal<>();", "KEPT.set(S.one());", "(int) KEPT.get()"),
        ("static final int[] KEPT = {1};", "KEPT[0] = S.one();", "KEPT[0]"),
        (
            "enum E { A; int kept = 7; }",
            "Enum.valueOf(E.class, \"A\").kept = S.one();",
            "Enum.valueOf(E.class, \"A\").kept",
        ),
        (
            "static final java.io.ByteArrayOutputStream BYTES = new java.io.ByteArrayOutputStream(); static final java.io.PrintStream OUT = new java.io.PrintStream(BYTES);",
            "OUT.write(S.one());",
            "BYTES.toByteArray()[0]",
        ),
        ("static class Lazy { static final int KEPT = S.one(); }", "new Lazy();", "Lazy.KEPT"),
        (
            r#"static class Kept extends java.io.File { Kept() { super("kept"); } }"#,
            "if (S.one() == 1) { new Kept().mkdir(); }",
            "new Kept().exists() ? 1 : 0",
        ),
        (
            "static class A { static int n = B.n + 1; } static class B { static int n = A.n + 1; }",
            "int first = S.one() == 1 ? A.n : B.n;",
            "B.n",
        ),
    ] {
        let tests =
            format!("{field} @Test public void a() {{ {write} }} @Test public void b() {{ assertEquals(1, {read}); }}");
        assert_eq!(verdicts(ONE, &tests), ["one killed copy"], "{field}");
    }
}

#[test]
fn a_mutant_that_changes_no_value_is_covered_and_needs_no_run() {
    let subject =
        "public static int zero() { return Math.abs(0); }\npublic static boolean low(int n) { return n < 5; }";
    for more in ["", NOT_PLAIN] {
        let all = verdicts(subject, &format!("{more} @Test public void a() {{ S.zero(); assertTrue(S.low(4)); }}"));
        let spared = all.iter().filter(|line| line.ends_with("survived uninfected")).count();
        assert_eq!((spared, all.len()), (3, 4), "{all:?}");
    }
}

#[test]
fn a_deep_recursion_is_a_kill_only_if_it_overflows_a_new_jvms_stack() {
    let subject = format!("{ONE}\npublic static long sum(int n) {{ return n == 0 ? 0 : n * 2 - n + sum(n - 1); }}");
    for more in ["", NOT_PLAIN] {
        for (depth, status) in [(7000, "one survived"), (70_000_000, "one killed new_jvm")] {
            let all =
                verdicts(&subject, &format!("{more} @Test public void a() {{ S.sum(S.one() == 1 ? 0 : {depth}); }}"));
            assert!(all[0].starts_with(status), "{all:?}");
        }
    }
}

#[test]
fn the_limit_of_a_test_holds_in_every_way() {
    let busy = "for (long end = System.nanoTime() + 9_000_000_000L; S.one() == 0 && System.nanoTime() < end;) {}";
    for more in ["", NOT_PLAIN] {
        assert_eq!(verdicts(ONE, &format!("{more} @Test public void a() {{ {busy} }}")), ["one timed_out new_jvm"]);
    }
}

#[test]
fn every_run_sees_the_subject_at_the_same_place() {
    let tests = r#"@Test public void a() throws Exception {
        S.one();
        java.net.URL root = S.class.getProtectionDomain().getCodeSource().getLocation();
        assertEquals(root + "shop/S.class", S.class.getResource("S.class").toString());
        assertEquals(Arrays.asList("S.class"), Arrays.asList(new java.io.File(root.getPath(), "shop").list()));
        assertEquals("/subject/classes/", root.getPath());
        assertEquals(1, S.class.getDeclaredMethods().length + S.class.getDeclaredFields().length); }"#;
    assert_eq!(verdicts(ONE, tests), ["one survived copy"]);
}

#[test]
fn state_that_only_a_mutant_writes_neither_makes_nor_hides_a_kill() {
    let subject = format!("{ONE}\npublic static int two() {{ return 2; }}");
    let tests = "static boolean tripped;
                 @Test public void a() { if (S.one() != 1) { tripped = true; } }
                 @Test public void b() { assertFalse(tripped); S.two(); }";
    assert_eq!(verdicts(&subject, tests), ["one killed copy", "two survived selected"]);
}

#[test]
fn a_warm_cache_hides_no_kill() {
    let subject =
        "static Integer cache;\npublic static int get() { if (cache == null) { cache = one(); } return cache; }\n"
            .to_owned()
            + ONE;
    let all = verdicts(&subject, "@Test public void a() { assertEquals(1, S.get()); }");
    assert_eq!(all, ["get killed in_order", "get killed in_order", "one killed in_order"]);
}

#[test]
fn a_class_fixture_sees_the_mutant() {
    let tests = "static int kept; @BeforeClass public static void up() { kept = S.one(); } @Test public void a() { assertEquals(1, kept); }";
    assert_eq!(verdicts(ONE, tests), ["one killed copy"]);
}

#[test]
fn state_in_the_jvm_the_files_or_a_thread_gets_a_copy() {
    for (write, read) in [
        (r#"System.setProperty("kept", "" + S.one());"#, r#"(int) Integer.getInteger("kept")"#),
        (
            r#"System.class.getMethod("setProperty", String.class, String.class).invoke(null, "kept", "" + S.one());"#,
            r#"(int) Integer.getInteger("kept")"#,
        ),
        (
            r#"java.nio.file.Files.write(java.nio.file.Paths.get("kept"), new byte[S.one()]);"#,
            r#"new java.io.File("kept").length()"#,
        ),
        (r#"Thread.currentThread().setName("" + S.one());"#, "Integer.parseInt(Thread.currentThread().getName())"),
    ] {
        let tests = format!(
            "@Test public void a() throws Exception {{ {write} }} @Test public void b() {{ assertEquals(1, {read}); }}"
        );
        assert_eq!(verdicts(ONE, &tests), ["one killed copy"], "{write}");
    }
}

#[test]
fn a_test_that_passes_only_once_in_a_jvm_kills_nothing() {
    let tests = r#"@Test public void a() { S.one(); String s = new StringBuilder("on").append("ly once").toString(); assertSame(s, s.intern()); }"#;
    assert_eq!(verdicts(ONE, tests), ["one survived copy"]);
}

#[test]
fn a_mutant_that_exits_blocks_or_exhausts_memory_stops_no_other() {
    let subject: String = ["exits", "blocks", "eats", "plain"]
        .map(|name| format!("public static int {name}() {{ return 1; }}\n"))
        .concat();
    let tests = "@Test public void a() { if (S.exits() == 0) { System.exit(0); } }
                 @Test public void b() throws Exception { if (S.blocks() == 0) { Thread.sleep(600000); } }
                 @Test public void c() { if (S.eats() == 0) { assertNotNull(new long[Integer.MAX_VALUE - 9]); } }
                 @Test public void d() { assertEquals(1, S.plain()); }";
    assert_eq!(
        verdicts(&subject, tests),
        ["exits killed new_jvm", "blocks timed_out new_jvm", "eats killed new_jvm", "plain killed selected"]
    );
}

#[test]
fn a_long_loop_that_ends_is_no_kill() {
    let tests =
        "@Test public void a() { long sum = 0; for (int i = S.one() == 1 ? 0 : 50_000_000; i > 0; i--) { sum += i; } }";
    assert_eq!(verdicts(ONE, tests), ["one survived new_jvm"]);
}

#[test]
fn a_loop_that_comes_round_to_the_same_state_is_endless_without_waiting() {
    let subject = "long left = 3;\nvoid take() { left--; }\npublic int drain() { int rounds = 0; while (left != 0) { take(); rounds++; } return rounds; }";
    let all = verdicts(subject, "@Test public void a() { new S().drain(); }");
    assert!(all.contains(&"drain timed_out selected".to_owned()), "{all:?}");

    // Here a wait for the limit would end the whole assessment. The test has read state that no snapshot can see.
    let desk = Desk::new();
    let test = "static final ThreadLocal<S> KEPT = ThreadLocal.withInitial(S::new); @Test public void a() { KEPT.get().drain(); }";
    desk.subject(&subject.replace("left--", "left = 0"))
        .class("T", test)
        .write("limits.yaml", "{test: 10m, assessment: 5m}");
    assert_eq!(desk.json("measure --subject s.yaml --tests tests --limits limits.yaml")["mutants"]["timed_out"], 1);
}

#[test]
fn a_loop_that_only_adds_to_a_text_fails_without_filling_the_heap() {
    let subject = "public static String pad(boolean goOn) { StringBuilder text = new StringBuilder(); while (goOn) { text.append('a'); } return null; }";
    let run = |test: &str| {
        let desk = Desk::new();
        desk.subject(subject).class("T", test).write("limits.yaml", "memory: 512M");
        let output =
            desk.command("-v measure --subject s.yaml --tests tests --limits limits.yaml --json").output().unwrap();
        let measured: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        (
            measured["details"]["mutants"][0]["status"].clone(),
            String::from_utf8_lossy(&output.stderr).contains("fills_heap"),
        )
    };
    assert_eq!(run("@Test public void a() { S.pad(false); }"), ("killed".into(), true));
    assert_eq!(run("@Test public void a() { try { S.pad(false); } catch (Error e) {} }"), ("survived".into(), false));
}

#[test]
fn a_loop_that_only_seems_to_repeat_is_not_endless() {
    for (field, goes_on) in [
        ("long end = System.nanoTime() + 1_200_000_000L;", "System.nanoTime() < end"),
        ("static int left = 3_000_000;", "--left > 0"),
        ("static final int[] LEFT = {3_000_000};", "--LEFT[0] > 0"),
        ("int left = 3_000_000;", "--left > 0"),
        (
            "final java.util.concurrent.Future<?> rest = java.util.concurrent.Executors.newScheduledThreadPool(1).schedule(() -> 0, 1500, java.util.concurrent.TimeUnit.MILLISECONDS);",
            "!rest.isDone()",
        ),
    ] {
        let subject = format!(
            "{ONE}\npublic static void spin(java.util.function.BooleanSupplier more) {{ while (more.getAsBoolean()) {{}} }}"
        );
        let tests = format!("{field} @Test public void a() {{ if (S.one() == 0) {{ S.spin(() -> {goes_on}); }} }}");
        assert_has(&verdicts(&subject, &tests)[0], "one survived");
    }
}

#[test]
fn a_method_with_no_room_for_switches_is_still_judged() {
    // PIT leaves logging calls alone, so this ballast has no mutants.
    let ballast = |count| "log.log(null, \"\", log);".repeat(count);
    let subject = format!(
        "static java.util.logging.Logger log;\npublic static int big(int n) {{ if (n < 0) {{\n{}\n}} return n + 1; }}",
        ballast(5457)
    );
    let all = verdicts(&subject, "@Test public void a() { assertEquals(2, S.big(1)); }");
    assert_eq!(all, ["big survived new_jvm", "big killed new_jvm", "big killed new_jvm", "big killed new_jvm"]);
}

#[test]
fn every_operator_acts_as_pits_own_class_file_does() {
    let subject = "int n;
        void bump() { n++; }
        public long mix(long a, double b) { int i = 0; try { i += 3; bump(); } finally { n = -n; } return a * i + n + (long) (b / 2); }
        public List<String> list() { return Arrays.asList(\"a\"); }
        public Boolean boxed(int a) { return a < 3; }
        public Object self() { Runnable r = () -> bump(); r.run(); return this; }";
    let tests = "@Test public void a() { assertEquals(7, new S().mix(2, 4)); }
                 @Test public void b() { assertEquals(1, new S().list().size()); assertTrue(new S().boxed(1)); assertNotNull(new S().self()); }";
    let all = verdicts(subject, tests);
    assert!(
        all.len() >= 15 && all.iter().all(|line| line.ends_with("selected") || line.ends_with("uninfected")),
        "{all:?}"
    );
}

#[test]
fn a_plain_class_runs_as_under_junit() {
    // "Aa" and "BB" have one hash code, and that of "z" is lower.
    let step = |name, number| format!("@Test public void {name}() {{ assertEquals({number}, steps += S.one()); }}");
    let desk = Desk::new();
    desk.subject(ONE)
        .source(
            "ByHash",
            &format!("public class ByHash {{ static int steps; {} }}", step("BB", 3) + &step("Aa", 2) + &step("z", 1)),
        )
        .class(
            "ByName",
            &format!("static int steps; public void z(int overload) {{ fail(); }} {}", step("z", 2) + &step("Aa", 1)),
        )
        .class(
            "Habits",
            "int uses;
             @Test public void a() { assertEquals(1, ++uses); Thread.currentThread().interrupt(); }
             @Test public void b() { assertEquals(1, ++uses); assertFalse(Thread.interrupted()); }
             @Test public void c() { Assume.assumeTrue(false); }",
        )
        .class("Unbuilt", "public Unbuilt() { throw new IllegalStateException(); } @Test public void a() {}")
        .class("Invalid", "@Test public void a() {} @Test public static void b() {}");
    let plain = desk.json("measure --subject s.yaml --tests tests");
    for name in ["ByHash", "ByName", "Habits", "Unbuilt", "Invalid"].map(|name| format!("tests/{name}.java")) {
        let text = desk.read(&name);
        desk.write(&name, format!("{} {NOT_PLAIN} }}", text.trim_end().strip_suffix('}').unwrap()));
    }
    let under_junit = desk.json("measure --subject s.yaml --tests tests");
    assert_eq!(plain["details"]["broken"], under_junit["details"]["broken"]);
    let broken: Vec<&Value> = items(&plain["details"]["broken"]).iter().map(|test| &test["class"]).collect();
    assert_eq!(broken, ["Invalid", "Invalid", "Unbuilt"]);
    assert_eq!(plain["mutants"], under_junit["mutants"]);
}

#[test]
fn a_test_that_asserts_an_identity_hash_code_is_broken_in_both_engines() {
    let desk = Desk::new();
    let broken = |expected: &str, flag: &str| {
        let test = format!("@Test public void a() {{ S.one(); assertEquals({expected}, new Object().hashCode()); }}");
        desk.subject(ONE).class("T", &test).json(&format!("measure --subject s.yaml --tests tests{flag}"))["details"]["broken"].take()
    };
    let first = broken("0", "");
    let code = first[0]["message"].as_str().unwrap().rsplit(['<', '>']).nth(1).unwrap();
    for flag in ["", " --reference"] {
        assert_eq!(broken(code, flag)[0]["always"], false, "it passes in the first run, and in no other");
    }
}
