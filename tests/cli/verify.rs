//! `joust verify`.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, assert_has, items};

/// What `verify` lists while a file has a change, which is then undone.
fn differences(desk: &Desk, file: &str, from: &str, to: &str) -> String {
    let before = desk.read(file);
    assert_has(&before, from);
    desk.write(file, before.replacen(from, to, 1));
    let output = desk.command("verify out --sample 0").assert().code(1).get_output().stdout.clone();
    desk.write(file, before);
    String::from_utf8(output).unwrap()
}

#[test]
fn a_packed_folder_verifies_elsewhere_and_every_change_is_named() {
    let home = Desk::new();
    home.tool("good", "", "win; echo note > kept; echo said >&2").tool("idle", "", "").round(20, &["good", "idle"], "");
    home.joust("run round.yaml --out out");
    let (desk, trial) = (Desk::new(), home.trial("good"));
    // As with git or some archivers, only the files arrive.
    let pack = r#"find out -type f | tar -c -T - | tar -x -C "$0""#;
    Command::new("sh").args(["-c", pack]).arg(desk.path("")).current_dir(home.path("")).assert().success();
    let digest = home.json("verify out --sample 0")["digest"].clone();
    drop(home);

    let verified = desk.json("verify out --all");
    assert_eq!((&verified["verified"], items(&verified["assessed_again"]).len()), (&true.into(), 2));
    assert_eq!((&verified["digest"], &verified["tools"][0]["score"]), (&digest, &11.0.into()));

    let record = format!("{trial}/record.json");
    for (file, from, to, expected) in [
        (format!("{trial}/suite/TillTest.java"), "assertEquals", "assertSame", "1/suite/TillTest.java has changed"),
        (format!("{trial}/left/kept"), "note", "", "1/left/kept has changed"),
        (format!("{trial}/tool.log"), "said", "", "1/tool.log has changed"),
        (format!("{trial}/details.json"), "\"killed\"", "\"survived\"", "1/details.json has changed"),
        (record.clone(), "\"broken\": 0", "\"broken\": 1", "record.json has tests.broken 1, but details.json gives 0"),
        (record.clone(), "\"broken\": 0", "\"broken\": 1", "gives good a score of 11.0000, but the records give 10."),
        (record.clone(), "\"generation_ms\": ", "\"generation_ms\": 9", "transcript.csv has generationTime"),
        (
            record.clone(),
            "\"peak_memory\": ",
            "\"peak_memory\": 9",
            "good/Till/20s/1/record.json is not as joust wrote it",
        ),
        (record.clone(), "\"peak_memory\": ", "", "record.json is damaged"),
        ("out/transcript.csv".into(), ",100,", ",99,", "transcript.csv has linesCoverageRatio 99 for good on Till"),
        ("out/plan.json".into(), "\"fault\": 4.0", "\"fault\": 5.0", "plan.json is not as joust wrote it"),
        ("out/mutants/Till.json".into(), "\"line\": ", "\"line\": 1", "mutants/Till.json has changed"),
    ] {
        assert_has(&differences(&desk, &file, from, to), expected);
    }
    desk.write(&record, desk.read(&record).replace("\"broken\": 0", "\"broken\": 1"));
    assert_has(&desk.json("score out")["warnings"].to_string(), "1 record is not as joust wrote it");
}

#[test]
fn a_new_assessment_shows_what_no_checksum_can() {
    let desk = Desk::new();
    // Without a sandbox, this test can read what the machine says.
    let test = format!(
        "@Test public void a() {{ if (new java.io.File({:?}).exists()) {{ assertEquals(0, new Till().total()); }} }}",
        desk.path("flag")
    );
    desk.class("T", &test).tool("moody", "", "cp T.java temp/testcases").round(20, &["moody"], "");
    desk.write("moody/T.java", desk.read("tests/T.java")).joust("run round.yaml --out out --no-sandbox");
    desk.write("flag", "").joust("verify out --sample 0");
    let output = desk.command("verify out --no-sandbox").assert().code(1).get_output().stdout.clone();
    let text = String::from_utf8(output).unwrap();
    assert_has(&text, "DIFFERS: trials/moody/Till/20s/1 has lines.covered 0, but a new assessment gives 2");
    assert_has(&text, "not covered, but now it is surviving");
}
