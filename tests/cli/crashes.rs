//! A round survives kills, a full disk, damaged records and a second joust.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use rustix::process::{Pid, Signal, kill_process};
use wait_timeout::ChildExt;

use crate::support::{ADDS, Desk, JOUST, assert_has, eventually, running, score};

/// Two deterministic tools. Each leaves a process, known by `mark`, for the sandbox to end.
fn round(mark: &str) -> Desk {
    let desk = Desk::new();
    let prepare = format!("sleep {mark} >/dev/null &");
    desk.class("T", ADDS)
        .tool("some", &prepare, "sleep 0.1; cp T.java temp/testcases; seq 5000 >left")
        .tool(
            "wrong",
            &prepare,
            "sleep 0.1; echo 'class Wrong { @org.junit.Test void a() {' >temp/testcases/Wrong.java",
        )
        .write("some/T.java", desk.read("tests/T.java"))
        .round(20, &["some", "wrong"], "");
    desk.write("round.yaml", desk.read("round.yaml").replace("runs: 1", "runs: 2"));
    desk
}

fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root).into_iter().flatten();
    entries
        .map(|entry| (entry.path().strip_prefix(root).unwrap().to_owned(), fs::read(entry.path()).unwrap_or_default()))
        .collect()
}

/// The scratch folders in the cache that belong to these processes.
fn scratch_of(pids: &[u32]) -> Vec<String> {
    let cache = PathBuf::from(env!("JOUST_CACHE"));
    let names =
        fs::read_dir(cache.join("scratch")).unwrap().map(|entry| entry.unwrap().file_name().display().to_string());
    names.filter(|name| pids.iter().any(|pid| name.starts_with(&format!("{pid}.")))).collect()
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn a_hundred_kills_change_no_measurement_and_leave_nothing() {
    let desk = round("86401");
    desk.joust("run round.yaml --out calm");
    let mut random = fastrand::Rng::with_seed(6);
    let (mut killed, mut generated) = (Vec::new(), BTreeMap::new());
    loop {
        let mut joust = desk.start("run round.yaml --out out");
        // Most kills come early, where the files are written, and some late enough to let a trial finish.
        let moment = if killed.len() < 100 { 0.01 + 0.5 * random.f64() + 4.0 * random.f64().powi(20) } else { 600.0 };
        let ended = joust.wait_timeout(Duration::from_secs_f64(moment)).unwrap();
        if ended.is_none() {
            signal(&joust, if killed.len() % 10 == 9 { Signal::INT } else { Signal::KILL });
            joust.wait().unwrap();
            killed.push(joust.id());
        }
        for (file, bytes) in files(&desk.path("out"))
            .into_iter()
            .filter(|(file, _)| file.starts_with("trials") && file.ends_with("generation.json"))
        {
            assert_eq!(*generated.entry(file).or_insert(bytes.clone()), bytes, "a trial was generated again");
        }
        let Some(status) = ended else { continue };
        assert!(status.success());
        assert_eq!(desk.measurements("out"), desk.measurements("calm"));
        assert!(files(&desk.path("out")).keys().eq(files(&desk.path("calm")).keys()));
        desk.joust("verify out --sample 0");
        if killed.len() == 100 {
            break;
        }
        fs::remove_dir_all(desk.path("out")).unwrap();
        generated.clear();
    }
    assert!(!running("86401"));
    assert_eq!(scratch_of(&killed), [""; 0]);
}

#[test]
fn ctrl_c_leaves_nothing_and_a_second_joust_waits_its_turn() {
    let desk = Desk::new();
    desk.tool("slow", "", "sleep 86402").round(600, &["slow"], "");
    let mut first = desk.start("run round.yaml --out out");
    eventually("the tool runs", || running("86402"));
    assert_has(
        &desk.fails(3, "run round.yaml --out out"),
        &format!("another joust is working in out (process {}", first.id()),
    );
    let status = desk.json("status out");
    assert_eq!(
        [&status["running"][0]["trial"], &status["running"][0]["phase"]],
        ["trials/slow/Till/600s/1", "generating"]
    );
    assert_eq!(status["seconds_left"], 612, "its budget, and a usual assessment");

    signal(&first, Signal::INT);
    assert_eq!(first.wait().unwrap().code(), Some(130));
    eventually("the tool is gone", || !running("86402"));
    assert_eq!(scratch_of(&[first.id()]), [""; 0]);
    assert_eq!(fs::read_dir(desk.path("out/work")).unwrap().count(), 0);
    assert_has(&desk.joust("status out"), "0 of 1 trial(s) done, 0 running, 0 awaiting assessment, 1 not begun");
}

#[test]
fn a_pause_of_joust_is_not_charged_to_the_tool() {
    let desk = Desk::new();
    desk.tool("t", "", "sleep 1.086408").round(3, &["t"], "");
    let mut joust = desk.start("generate round.yaml --out out");
    eventually("the tool runs", || running("1.086408"));
    signal(&joust, Signal::STOP);
    std::thread::sleep(Duration::from_secs(6));
    signal(&joust, Signal::CONT);
    assert!(joust.wait().unwrap().success());
    assert_eq!(desk.record("t")["generation"]["outcome"], "ready");
}

#[test]
fn a_full_disk_stops_the_round_and_loses_nothing() {
    let desk = round("86403");
    desk.joust("run round.yaml --out calm");
    // The disk gains 8 KiB after each failure, so that it fills up at every step of the round in turn.
    let script = r#"
        head -c 2M /dev/zero >small/filler 2>/dev/null
        until "$0" run round.yaml --out small/out >/dev/null 2>said; do
            grep -q 'No space left' said && [ -s small/filler ] || { cat said; exit 1; }
            echo stopped; truncate -s -8K small/filler
        done
        cp -r small/out out"#;
    fs::create_dir(desk.path("small")).unwrap();
    let mut command = Command::new("bwrap");
    command
        .args(["--dev-bind", "/", "/", "--size", "1048576", "--tmpfs"])
        .arg(desk.path("small"))
        .args(["sh", "-c", script, JOUST]);
    let stops = command.current_dir(desk.path("")).assert().success().get_output().stdout.len() / "stopped\n".len();
    assert!(stops > 10, "{stops}");
    assert_eq!(desk.measurements("out"), desk.measurements("calm"));
    assert!(files(&desk.path("out")).keys().eq(files(&desk.path("calm")).keys()));
    assert!(!running("86403"));
    desk.joust("verify out --sample 0");
}

#[test]
fn a_record_cut_short_is_made_again_without_a_second_chance() {
    let desk = round("86404");
    desk.joust("run round.yaml --out out");
    let (before, first) = (desk.measurements("out"), desk.record("some")["generation"].clone());
    let cut = |file: &str| fs::write(desk.path(file), &desk.read(file)[..90]).unwrap();
    ["record", "details"].iter().for_each(|name| cut(&format!("out/trials/some/Till/20s/1/{name}.json")));
    ["record", "generation"].iter().for_each(|name| cut(&format!("out/trials/wrong/Till/20s/2/{name}.json")));
    ["mutants/Till.json", "transcript.csv"].iter().for_each(|name| cut(&format!("out/{name}")));
    assert_eq!(desk.json("score out")["unfinished_trials"], 2);

    let board = desk.json("run round.yaml --out out");
    assert_eq!((desk.measurements("out"), &desk.record("some")["generation"]), (before, &first));
    assert_has(&board["warnings"].to_string(), "1 trial is not a first attempt, such as trials/wrong/Till/20s/2");
    desk.joust("verify out --sample 0");
}

#[test]
fn a_jvm_that_is_killed_from_outside_breaks_no_test() {
    let desk = Desk::new();
    // The test's child shows which JVM is its own, and when it is in the middle of a test.
    let nap = r#"@Test public void naps() throws Exception { S.one(); new ProcessBuilder("sleep", "0.86405").start().waitFor(); }"#;
    desk.subject("public static int one() { return 1; }").class("T", nap).tool("t", "", "cp T.java temp/testcases");
    desk.write("t/T.java", desk.read("tests/T.java"))
        .write("round.yaml", "budgets: [20]\nruns: 1\ntools: [{path: t}]\nsubjects: [s.yaml]");
    let mut joust = desk.start("run round.yaml --out out");
    let parent = |entry: fs::DirEntry| {
        fs::read(entry.path().join("cmdline")).ok().filter(|line| line.ends_with(b"\x000.86405\0"))?;
        fs::read_to_string(entry.path().join("stat")).ok()?.split(' ').nth(3)?.parse().ok().and_then(Pid::from_raw)
    };
    eventually("a JVM is killed", || {
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .find_map(parent)
            .is_some_and(|jvm| kill_process(jvm, Signal::KILL).is_ok())
    });
    assert!(joust.wait().unwrap().success());
    assert_eq!(score(&desk.json("score out"), "t"), 0.5);
}
