//! JUnit 3, 4 and 5, on several JDKs.

use serde_json::Value;

use crate::engines::agreed;
use crate::support::{Desk, counts, items};

pub const JUPITER: &str = "import shop.*; import java.util.*; import java.util.stream.*; import org.junit.jupiter.api.*;
    import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*; import static org.junit.jupiter.api.Assertions.*;";

/// Methods `n1` to `nCOUNT`, each with one mutant, which returns 0.
pub fn numbers(count: u32) -> String {
    (1..=count).map(|n| format!("public static int n{n}() {{ return {n}; }}\n")).collect()
}

/// Each of its ten tests kills one mutant of its own.
pub fn mixed_suite() -> Desk {
    let desk = Desk::new();
    desk.subject(&numbers(11))
        .source("Three", "public class Three extends junit.framework.TestCase { public void testIt() { assertEquals(1, S.n1()); } }")
        .source(
            "Four",
            "@RunWith(Parameterized.class) public class Four {
                @Parameterized.Parameters public static Object[] rows() { return new Object[] {0, 1}; }
                @Parameterized.Parameter public int row;
                @Test public void it() { assertEquals(2 * row, row * S.n2()); } }",
        )
        .write("tests/Shared.java", format!("{JUPITER} interface Shared {{ @Test default void inherited() {{ assertEquals(3, S.n3()); }} }}"))
        .write(
            "tests/Five.java",
            format!(
                "{JUPITER} class Five implements Shared {{
                static int kept;
                @BeforeAll static void up() {{ kept = S.n4(); }}
                @Test @DisplayName(\"another name\") void plain(TestInfo info) {{ assertEquals(4, kept); }}
                @ParameterizedTest @ValueSource(ints = {{0, 1}}) void rows(int row) {{ assertEquals(5 * row, row * S.n5()); }}
                @RepeatedTest(2) void again() {{ assertEquals(6, S.n6()); }}
                @TestFactory Stream<DynamicTest> made() {{ return Stream.of(DynamicTest.dynamicTest(\"a\", () -> assertEquals(7, S.n7()))); }}
                @Test @Disabled void off() {{ assertEquals(11, S.n11()); }}
                @Nested class Inner {{ @Test void plain() {{ assertEquals(8, S.n8()); }} }} }}"
            ),
        )
        .write(
            "tests/Both.java",
            format!(
                "{JUPITER} public class Both {{ @Test void newer() {{ assertEquals(9, S.n9()); }}
                @org.junit.Test public void older() {{ assertEquals(10, S.n10()); }} }}"
            ),
        );
    desk
}

#[test]
fn every_kind_of_test_counts_once_and_kills_on_each_jdk() {
    let desk = mixed_suite();
    for jdk in [8, 17, 25] {
        let measured = desk.json(&format!("measure --subject s.yaml --tests tests --jdk {jdk}"));
        assert_eq!(counts(&measured), [4, 0, 10, 0, 10, 10], "{}", measured["details"]);
        assert!(measured["jdk"].as_str().unwrap().trim_start_matches("1.").starts_with(&jdk.to_string()));
    }
}

#[test]
fn nested_classes_are_inherited_and_share_their_outer_fixture() {
    let desk = Desk::new();
    let base = "abstract class Base { static int ups; @BeforeAll static void up() { ups++; }
        @Nested class Inner { @ParameterizedTest @EmptySource void once(String... all) { assertEquals(S.n1(), ups); } } }";
    let heir = "class Heir extends Base { @Test void own() {} @Nested @Disabled class Off { @Test void a() {} } }";
    desk.subject(&numbers(1)).write("tests/Heir.java", format!("{JUPITER} {base} {heir}"));
    let measured = desk.json("measure --subject s.yaml --tests tests");
    assert_eq!(counts(&measured), [1, 0, 2, 0, 1, 1], "{}", measured["details"]["broken"]);
}

#[test]
fn a_linkage_error_within_assert_all_reveals_nothing() {
    let desk = Desk::new();
    desk.subject(&numbers(2))
        .write("old/shop/S.java", "package shop; public class S { public static int n1() { return 0; } }")
        .write("s.yaml", desk.read("s.yaml") + "buggy: {sources: old}");
    for (first, found) in [("S.n1()", false), ("assertEquals(1, S.n1())", true)] {
        desk.write(
            "tests/T.java",
            format!("{JUPITER} class T {{ @Test void a() {{ assertAll(() -> {first}, () -> S.n2()); }} }}"),
        );
        assert_eq!(desk.json("measure --subject s.yaml --tests tests")["fault_found"], found);
    }
}

#[test]
fn the_engines_agree_on_junit_5() {
    let desk = Desk::new();
    let tests = "static int kept;
                 @Test void a() { kept = S.n1(); }
                 @Test void b() { assertEquals(1, kept); S.n2(); }
                 @Test void c() { assertTimeoutPreemptively(java.time.Duration.ofMinutes(1), () -> {}); }";
    let class = format!("{JUPITER} @TestMethodOrder(MethodOrderer.MethodName.class) class T {{ {tests} }}");
    desk.subject(&numbers(2)).write("tests/T.java", class);
    let verdicts = agreed(&desk, "--subject s.yaml --tests tests");
    assert_eq!([&verdicts[0]["status"], &verdicts[1]["status"], &verdicts[0]["way"]], ["killed", "survived", "copy"]);
}

#[test]
fn a_broken_junit_5_test_costs_only_itself() {
    let desk = Desk::new();
    desk.subject(&numbers(1))
        .write(
            "tests/Typo.java",
            format!("{JUPITER} class Typo {{ @ParameterizedTest void a(int n) {{ missing(); }} }}"),
        )
        .write(
            "tests/Fixture.java",
            format!("{JUPITER} class Fixture {{ @BeforeAll static void up() {{ fail(); }} @Test void a() {{}} }}"),
        )
        .write(
            "tests/T.java",
            format!(
                "{JUPITER} @TestMethodOrder(MethodOrderer.MethodName.class) class T {{
                @Test void eats() {{ assertNotNull(new long[Integer.MAX_VALUE - 9]); }}
                @Test void good() {{ assertEquals(1, S.n1()); }}
                @ParameterizedTest @ValueSource(ints = {{0, 1}}) void oneRow(int row) {{ assertEquals(0, row); }}
                @ParameterizedTest @MethodSource(\"absent\") void noRows(int row) {{}}
                @ParameterizedTest @ValueSource(ints = 0) void good(int row) {{ fail(); }}
                @Nested class Unready {{ @BeforeEach void up() {{ fail(); }} @Test void a() {{}} }}
                @Test void skips() {{ Assumptions.assumeTrue(false); }} }}"
            ),
        );
    let measured = desk.json("measure --subject s.yaml --tests tests");
    let broken: Vec<&Value> = items(&measured["details"]["broken"]).iter().map(|test| &test["method"]).collect();
    assert_eq!(broken, ["a", "Unready.a", "eats", "good(int)", "noRows(int)", "oneRow(int)"]);
    assert_eq!(counts(&measured), [3, 1, 9, 6, 1, 1]);
}
