//! Damage to what is stored changes no figure.

use std::fs;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::support::{ADDS, Desk, assert_has, counts, items};

#[test]
fn a_damaged_cache_is_made_again_and_can_be_pruned() {
    let desk = Desk::new();
    let run = |arguments: &str| {
        desk.command(arguments).env("JOUST_CACHE", desk.path("cache")).assert().success().get_output().clone()
    };
    let json = |arguments: &str| serde_json::from_slice::<Value>(&run(arguments).stdout).unwrap();
    let measure = "measure --subject TILL --tests tests --json";
    desk.class("T", ADDS).write("cache/notes/mine", "");
    assert_eq!(counts(&json(measure)), [1, 0, 1, 0, 4, 2]);

    let files = walkdir::WalkDir::new(desk.path("cache")).into_iter().flatten().filter(|it| it.file_type().is_file());
    let is_target = |name: &str| ["Till.class", "mutants.json"].contains(&name) || name.ends_with(".zip");
    for file in files.filter(|file| is_target(&file.file_name().to_string_lossy())) {
        fs::File::options().write(true).open(file.path()).unwrap().set_len(100).unwrap();
    }
    let again = run(measure);
    assert_eq!(counts(&serde_json::from_slice(&again.stdout).unwrap()), [1, 0, 1, 0, 4, 2]);
    assert_has(&String::from_utf8_lossy(&again.stderr), "is damaged, so it is made again");

    let held = json("cache --json");
    assert!(items(&held["kinds"]).iter().any(|kind| kind["kind"] == "mutants" && kind["entries"] == 1), "{held}");
    assert_eq!(json("cache prune --json")["bytes"], 0);
    assert_eq!(json("cache prune --all --json")["bytes"], held["bytes"]);
    assert_eq!(json("cache --json")["bytes"], 0);
    assert!(desk.path("cache/notes/mine").exists());
}

#[test]
fn executable_bits_and_empty_folders_outlive_a_zip() {
    let desk = Desk::new();
    let test = r#"@Test public void a() {
        assertTrue(new java.io.File("made").canExecute() && new java.io.File("own").canExecute() && new java.io.File("empty").isDirectory());
        assertFalse(new java.io.File("plain").canExecute()); }"#;
    desk.class("T", test).tool("t", "", "cp T.java temp/testcases; touch made plain; chmod +x made own; mkdir empty");
    desk.write("t/T.java", desk.read("tests/T.java"))
        .write("t/own", "")
        .round(60, &["t"], "")
        .joust("generate round.yaml --out out");
    let left = format!("{}/left", desk.trial("t"));
    let lose = "chmod -x made own; chmod +x plain; rmdir empty";
    Command::new("bash").args(["-euc", lose]).current_dir(desk.path(&left)).assert().success();
    desk.joust("assess out");
    assert_eq!(counts(&desk.record("t")["assessment"])[2..4], [1, 0]);
    desk.joust("verify out --sample 0");

    let lists = format!("{}/checksums.json", desk.trial("t"));
    desk.write(&lists, desk.read(&lists).replace("left/empty", "left/other"));
    assert_eq!(desk.fails(1, "verify out --sample 0").trim(), "error: out is not verified");
}

#[test]
fn a_joust_on_another_machine_of_the_same_name_is_not_taken_for_dead() {
    let desk = Desk::new();
    desk.tool("t", "", "").round(60, &["t"], "").joust("generate round.yaml --out out");
    let host = desk.record("t")["generation"]["host"].take();
    desk.write(&format!("out/work/alone.1.1.0000beef.0000beef.{}/here", host.as_str().unwrap()), "");
    assert_has(&desk.fails(3, "assess out"), "it counts as gone after two minutes");
    assert!(desk.json("status out")["seconds_left"].as_u64().unwrap() > 0);
}
