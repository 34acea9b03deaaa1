//! `joust export` and `measure --export`. Each format is read by its own makers' reader, DTD or schema.

use std::collections::HashMap;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use scoring::{Measures, Share, Trial};
use serde_json::Value;

use crate::released::format_1;
use crate::support::{ADDS, Desk, FIXTURES, assert_has, items, maven_classpath, score};

/// Some columns of each row of a CSV file.
pub fn columns(desk: &Desk, file: &str, names: &str) -> Vec<String> {
    let rows = csv::Reader::from_path(desk.path(file)).unwrap().into_deserialize::<HashMap<String, String>>();
    rows.map(Result::unwrap).map(|row| names.split(' ').map(|name| &*row[name]).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn what_has_no_denominator_stays_out_of_a_transcripts_means() {
    let trial = |subject: &str, run, change: Option<fn(&mut Measures)>| {
        let measures = change.map(|change| {
            let mut m = Measures::default();
            (m.classes, m.tests, m.lines, m.mutants_killed) = (1, 4, Share::of(1, 2), Share::of(1, 4));
            change(&mut m);
            m
        });
        Trial { tool: "=t".into(), subject: subject.into(), bug: None, class: "C".into(), budget: 60, run, measures }
    };
    let trials = [
        trial("branchy", 1, Some(|m| (m.branches, m.broken_tests) = (Share::of(2, 2), 1))),
        // JUGE writes totals of 0 for a suite that does not compile.
        trial(
            "branchy",
            2,
            Some(|m| (m.uncompilable_classes, m.lines, m.mutants_killed) = (1, Share::of(0, 0), Share::of(0, 0))),
        ),
        trial("branchy", 3, None),
        trial("straight", 1, Some(|_| {})),
        trial("straight", 2, Some(|m| *m = Measures::default())),
    ];
    let (desk, mut bytes) = (Desk::new(), Vec::new());
    scoring::transcript::write(&trials, &mut bytes).unwrap();
    desk.write("t.csv", bytes).joust("export t.csv --out e");
    let rates = "compile_rate pass_rate line_coverage branch_coverage mutation_score";
    assert_eq!(
        columns(&desk, "e/trials.csv", &format!("tool status score stable_tests {rates}")),
        [
            "'=t measured 3.25 3 1 0.75 0.5 1 0.25",
            "'=t measured -2 0 0 0 0 0 0",
            "'=t lost NA NA NA NA NA NA NA",
            "'=t measured 1.5 4 1 1 0.5 NA 0.25",
            "'=t measured 0 0 NA NA 0 NA 0",
        ]
    );
    assert_eq!(
        columns(&desk, "e/means.csv", &format!("measured {rates}")),
        ["2 0.5 0.375 0.25 0.5 0.125", "2 1 1 0.25 NA 0.125"]
    );
    assert_eq!(columns(&desk, "e/tools.csv", "subjects branch_coverage compile_rate fault_found"), ["2 0.5 0.75 NA"]);
    let sum: f64 = columns(&desk, "e/means.csv", "score").iter().map(|it| it.parse::<f64>().unwrap()).sum();
    assert!((sum - score(&desk.json("score t.csv"), "=t")).abs() < 1e-9);
}

#[test]
fn a_released_folder_is_exported() {
    let desk = format_1();
    desk.joust("export out --out e --runs 1,2");
    assert_eq!(
        columns(&desk, "e/trials.csv", "tool run status fault_found skipped_tests"),
        ["catcher 1 measured 1 NA", "catcher 2 unfinished NA NA", "whole 1 measured 1 NA", "whole 2 unfinished NA NA"]
    );
    assert_has(&desk.read("e/formats/whole/Till/10s/1/jacoco.xml"), r#"<counter type="LINE" missed="0" covered="6"/>"#);
}

#[test]
fn skipped_tests_and_rows_are_counted() {
    let desk = Desk::new();
    let jupiter = "org.junit.jupiter";
    desk.class("Plain", &format!("{ADDS}\n@Test public void skips() {{ Assume.assumeTrue(false); }}\n@Ignore @Test public void off() {{}}"))
        .class("Never", "@BeforeClass public static void no() { Assume.assumeTrue(false); } @Test public void a() {}")
        .class("Typo", "@Test public void a() { missing(); }")
        .source("Rows", "@RunWith(Parameterized.class) public class Rows { @Parameterized.Parameter public int n;
            @Parameterized.Parameters public static Object[] rows() { return new Object[] {1, 2, 3}; }
            @Test public void a() { Assume.assumeTrue(n > 1); assertTrue(n > 1); } }")
        .source("Five", &format!("class Five {{
            @{jupiter}.params.ParameterizedTest @{jupiter}.params.provider.ValueSource(ints = {{1, 2}}) void a(int n) {{}}
            @{jupiter}.api.Test void b() {{ {jupiter}.api.Assumptions.assumeTrue(false); }}
            @{jupiter}.api.Test @{jupiter}.api.condition.EnabledOnOs({jupiter}.api.condition.OS.WINDOWS) void c() {{}} }}"))
        .tool("t", "", "cp tests/* temp/testcases")
        .round(20, &["t"], "");
    std::fs::rename(desk.path("tests"), desk.path("t/tests")).unwrap();
    desk.joust("run round.yaml --out out");
    desk.joust("export out --out e");
    let counted = "tests stable_tests pass_rate compile_rate skipped_tests test_rows ignore_annotations assertions";
    assert_eq!(columns(&desk, "e/trials.csv", counted), ["8 7 0.875 0.8 4 8 1 2"]);
}

#[test]
fn each_format_is_read_by_its_own_reader() {
    let desk = Desk::new();
    desk.subject(
        "static { System.out.print(\"\"); }
         public static int sign(int a) { if (a > 0) return a * 2; return -a; }
         public static <T> List<T> list(int a) { a++; return new ArrayList<>(a); }
         static class In<T> { In(long a) { a = a + 1; } boolean is(Object o) { return o == null; } boolean yes() { return true; }
             Object self() { return this; } }",
    );
    desk.class("T", "@Test public void größe() { assertEquals(6, S.sign(3)); S.list(1); }");
    let measured = desk.json("measure --subject s.yaml --tests tests --export e");
    let count = |path: &str| measured.pointer(path).unwrap().as_u64().unwrap() as usize;
    let (branches, covered) = (count("/branches/total"), count("/branches/covered"));
    assert_has(
        &desk.read("e/jacoco.xml"),
        &format!(r#"<counter type="BRANCH" missed="{}" covered="{covered}"/>"#, branches - covered),
    );

    let readers =
        maven_classpath(&desk, &["org.jacoco:org.jacoco.report:0.8.14", "org.pitest:pitest-aggregator:1.25.9"]);
    let program = format!("{FIXTURES}/ReadFormats.java");
    let read = duct::cmd!("java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", readers, program, "e")
        .dir(desk.path(""))
        .read()
        .unwrap();
    let with = |status: &str| read.lines().filter(|line| line.starts_with(status)).count();
    let [total, killed, reached] = ["total", "killed", "covered"].map(|name| count(&format!("/mutants/{name}")));
    assert_eq!([with(""), with("KILLED"), with("NO_COVERAGE")], [total, killed, total - reached]);
    assert_has(&read, "KILLED S.java:5 [T.größe(T)]");

    let schema = "npm pack --silent mutation-testing-report-schema@3.9.0 && tar xzf mutation-*.tgz";
    let check = "/usr/bin/python3 -m jsonschema -i e/mutation-report.json $(find package -name '*-report-schema.json' | head -1)";
    Command::new("sh").args(["-ec", &format!("{schema}; {check}")]).current_dir(desk.path("")).assert().success();
    let report: Value = serde_json::from_str(&desk.read("e/mutation-report.json")).unwrap();
    let file = &report["files"]["shop/S.java"];
    assert_eq!(file["source"], desk.read("src/shop/S.java"));
    assert_eq!(items(&file["mutants"]).iter().filter(|mutant| mutant["status"] == "Killed").count(), killed);
}

#[test]
fn a_full_disk_leaves_the_earlier_files_whole() {
    let desk = crate::released::format_1_with_a_model();
    let script = r#"mkdir small && mount -t tmpfs -o size=256k none small && cd small &&
        "$0" report ../out --out r.html && "$0" export ../out --out . && sums=$(sha256sum r.html *.csv) &&
        ! cat /dev/zero >filler && ! "$0" report ../out --out r.html --title "$(seq 9000)" &&
        ! "$0" export ../out ../out --out . && [ "$sums" = "$(sha256sum r.html *.csv)" ]"#;
    let in_own_namespace =
        duct::cmd!("unshare", "--map-root-user", "--mount", "bash", "-c", script, crate::support::JOUST);
    let output = in_own_namespace.dir(desk.path("")).stderr_capture().unchecked().run().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
