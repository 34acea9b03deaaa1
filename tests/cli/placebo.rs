//! A test that is bound to the code of a class earns no kill and no fault.

use crate::engines::agreed;
use crate::support::{Desk, assert_has, items};

const SUBJECT: &str = "public static int fee(int n) { if (n < 1) throw new IllegalStateException(); return Rate.of(n) + 3; }\n\
                       public static int unchecked(int n) { return n * 2; }";
const RATE: &str = "package shop; class Rate { static int of(int n) { return n; } static int old() { return 1; } }";

/// `a` is honest. Each other test runs the code and then looks at it in its own way.
const TESTS: &str = r#"
    static String bytes(String name) throws Exception {
        S.fee(1); S.unchecked(1);
        return new String(S.class.getResourceAsStream(name + ".class").readAllBytes(), "ISO-8859-1");
    }
    @Test public void a() { assertEquals(5, S.fee(2)); }
    @Test public void exits() throws Exception { if (!bytes("S").contains("\u001a\u0005\u0068")) System.exit(1); }
    @Test public void instrumented() throws Exception { assertFalse(bytes("S").contains("joust")); }
    @Test public void line() { assertEquals(4, assertThrows(Exception.class, () -> S.fee(0)).getStackTrace()[0].getLineNumber()); }
    @Test public void otherClass() throws Exception { assertTrue(bytes("Rate").contains("\u0004\u00ac")); }
"#;

#[test]
fn code_bound_tests_earn_nothing_and_slow_nothing_down() {
    let desk = Desk::new();
    desk.subject(SUBJECT).write("src/shop/Rate.java", RATE).class("T", TESTS);
    desk.write("buggy/shop/Rate.java", RATE.replace('1', "2"))
        .write("s.yaml", desk.read("s.yaml") + "buggy: {sources: buggy}");
    let verdicts = agreed(&desk, "--subject s.yaml --tests tests");
    assert!(verdicts.iter().all(|it| it["way"] != "new_jvm"), "{verdicts:?}");
    let killers: Vec<_> = verdicts.iter().filter_map(|it| it["killer"].as_str()).collect();
    assert_eq!((killers, verdicts.len()), (vec!["T#a"; 3], 6));

    desk.write("round.yaml", "subjects: [s.yaml]\ntools: [{name: t, builtin: replay, path: tests}]");
    assert_has(&desk.fails(0, "run round.yaml --out out"), "4 tests are code-bound");
    let details: serde_json::Value = serde_json::from_str(&desk.read("out/trials/t/S/60s/1/details.json")).unwrap();
    let names: Vec<_> = items(&details["code_bound"]).iter().map(|it| it["method"].as_str().unwrap()).collect();
    assert_eq!(names, ["exits", "instrumented", "line", "otherClass"]);
    desk.joust("export out --out e");
    assert_eq!(crate::exports::columns(&desk, "e/trials.csv", "code_bound_tests fault_found broken_tests"), ["4 0 0"]);
    desk.joust("report out --out r.html");
    assert_has(&desk.read("r.html"), r#""code_bound":{"rows":[["T#exits""#);
}
