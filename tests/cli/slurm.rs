//! Rounds on a real Slurm. It needs root, or sudo without a password.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{ADDS, Desk, FIXTURES, JOUST, assert_has, score};

/// Returns what the script prints.
pub fn on_cluster(desk: &Desk, script: &str) -> String {
    let mut command = Command::new(format!("{FIXTURES}/cluster"));
    // The nodes start with an empty cache, and have no network.
    command.arg(script).env("JOUST", JOUST).env("JOUST_NODE_CACHE", desk.path("node")).current_dir(desk.path(""));
    command.env("JOUST_PAUSE_DIVISOR", "4");
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn a_round_loses_a_node_is_cancelled_and_re_attached_and_measures_as_the_local_one() {
    let desk = Desk::new();
    desk.class("T", ADDS).tool("some", "", "sleep 1; cp T.java temp/testcases").tool("idle", "", "sleep 1");
    desk.write("some/T.java", desk.read("tests/T.java")).round(20, &["some", "idle"], "");
    desk.write("round.yaml", desk.read("round.yaml").replace("runs: 1", "runs: 4"));
    // Its cache is the one that the cluster's root will have.
    let mut local = desk.command("run round.yaml --out local");
    local.envs((!rustix::process::geteuid().is_root()).then(|| ("JOUST_CACHE", desk.path("cache")))).assert().success();

    let said = on_cluster(
        &desk,
        r#"run() { "$JOUST" run round.yaml --out out --slurm --mem 1GiB --partition p "$@" 2>&1; }
        run --time 1:2:3:4:5 || echo "refused with $?"
        run --sbatch=--hold &
        await '[ "$(squeue --noheader --array | wc -l)" = 4 ]'
        "$JOUST" cancel out 2>&1
        wait $! || echo "cancelled with $?"

        run --detach
        # The node's daemon dies. Its task hangs, and wakes when a second attempt is under way.
        generating_on_n2() {
            for note in $(grep -ls generating out/work/task.*/lane-*); do
                task=$(cut -d. -f2 <<<"$note")
                grep -aqs SLURMD_NODENAME=n2 "/proc/$task/environ" && return
            done
            false
        }
        await generating_on_n2
        kill -STOP $task
        kill -9 "$N2"
        "$JOUST" status out
        await 'sinfo --noheader --nodes=n2 --format=%T | grep -q down'
        run >followed &
        await 'grep -q submitted followed'
        kill -CONT $task
        wait $!
        cat followed"#,
    );
    for part in [
        "refused with 2",
        "6 trial(s) in 3 task(s)",
        "cancelled 4 task(s)",
        "cancelled with 3",
        "the jobs go on",
        "Slurm has ",
        "permutation test",
    ] {
        assert_has(&said, part);
    }
    let after_detaching = said.split_once("the jobs go on").unwrap().1;
    let submissions: Vec<&str> = after_detaching.lines().filter(|line| line.starts_with("submitted")).collect();
    assert!(submissions.len() == 1 && submissions[0].ends_with("in 1 task(s)"), "{said}");
    assert_eq!(desk.measurements("out"), desk.measurements("local"));
    desk.joust("verify out --sample 0");
}

#[test]
fn nodes_reach_the_model_with_a_key_that_no_file_holds_and_can_replay_it() {
    let desk = Desk::new();
    desk.model_tool("t", "ask hi && win").model_round(20, &["t"], "http://127.0.0.1:8080/v1", "salvage: true");
    // This fills the cache of the cluster's root, which has no network.
    let mut local = desk.command("measure --subject TILL --tests t");
    local.envs((!rustix::process::geteuid().is_root()).then(|| ("JOUST_CACHE", desk.path("cache")))).assert().success();
    let script = format!(
        r#"export MODEL_KEY=sk-$RANDOM$RANDOM-$RANDOM$RANDOM NO_PROXY=127.0.0.1
        /usr/bin/python3 {FIXTURES}/tiny_service.py 2>/dev/null &
        await '(: </dev/tcp/127.0.0.1/8080) 2>/dev/null'
        "$JOUST" run round.yaml --out out --slurm --mem 1GiB --detach
        grep -rlF "$MODEL_KEY" out cluster/state/hash.*/*/script || true
        "$JOUST" run round.yaml --out out --slurm --mem 1GiB >/dev/null
        grep -rlF "$MODEL_KEY" out || true
        kill $!
        MODEL_KEY= "$JOUST" run round.yaml --out again --slurm --mem 1GiB --replay-models out >/dev/null"#
    );
    assert_eq!(on_cluster(&desk, &script), "");
    for board in ["score out", "score again"].map(|command| desk.json(command)) {
        assert_eq!((score(&board, "t"), &board["models"][0]["cost"]), (11.0, &20.0.into()));
    }
}

/// The cluster has no accounting, so wrappers play the parts that need it: a second cluster and a limit on jobs.
const WRAPPER: &str = r#"#!/bin/bash
name=${0##*/} arguments=() other=
for argument; do
    case $argument in
    --clusters=far) other=1 ;;
    --array=*) tasks=$((${argument##*-} + 1)); arguments+=("$argument") ;;
    *) arguments+=("$argument") ;;
    esac
done
real() { PATH=${PATH#*:} "$@"; }
time_out_once() { if mkdir "$DESK/timed-out-$name" 2>/dev/null; then echo 'error: Socket timed out on send/recv operation' >&2; exit 1; fi; }
case $name in
squeue | scancel) [ -z "$other" ] || real "$name" "${arguments[@]}" ;;
scontrol) time_out_once; real scontrol "$@" ;;
sbatch)
    if (($(SQUEUE_STATES=PD,R real squeue --noheader --array | wc -l) + tasks > 2)); then
        echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1
    fi
    job=$(real sbatch "${arguments[@]}") || exit
    echo "$tasks ${arguments[*]}" >>"$DESK/submissions"
    time_out_once
    echo "$job;far" ;;
esac
"#;

#[test]
fn a_round_is_submitted_once_whatever_the_cluster_hides_limits_or_fails_to_answer() {
    let desk = Desk::new();
    ["squeue", "scancel", "scontrol", "sbatch"]
        .iter()
        .for_each(|name| _ = desk.script(&format!("bin/{name}"), WRAPPER));
    desk.tool("t", "", "sleep 2")
        .round(20, &["t"], "")
        .write("round.yaml", desk.read("round.yaml").replace("runs: 1", "runs: 5"));
    desk.write(
        "slow.yaml",
        desk.read("round.yaml").replace("runs: 5", "runs: 1\nlimits: {assessment: 1}").replace("path: t", "path: slow"),
    );
    desk.class("T", "@Test public void a() throws Exception { Thread.sleep(900); }").tool(
        "slow",
        "",
        "cp T.java temp/testcases",
    );
    desk.write("slow/T.java", desk.read("tests/T.java"));
    // This fills the cache of the cluster's root, which has no network.
    let mut local = desk.command("run slow.yaml --out local");
    local.envs((!rustix::process::geteuid().is_root()).then(|| ("JOUST_CACHE", desk.path("cache")))).assert().code(3);

    let said = on_cluster(
        &desk,
        r#"export DESK=$PWD PATH=$PWD/bin:$PATH SQUEUE_STATES=FAILED SQUEUE_USERS=nobody
        "$JOUST" generate round.yaml --out out --slurm --sbatch=--clusters=far --mem-per-cpu 1GiB 2>&1
        mv submissions first
        "$JOUST" run slow.yaml --out slow-out --slurm --sbatch=--clusters=far --sbatch=--mem-per-cpu=1G 2>&1 || echo "ended with $?"
        mv submissions second
        "$JOUST" run round.yaml --out held --slurm --sbatch=--clusters=far --sbatch=--hold --mem 1GiB --detach 2>&1
        "$JOUST" cancel held 2>&1"#,
    );
    let tasks = |file| desk.read(file).lines().map(|line| line[..1].parse::<u32>().unwrap()).sum::<u32>();
    assert_eq!([tasks("first"), tasks("second")], [5, 1], "{said}");
    assert_has(&desk.read("first"), "--mem-per-cpu=1024M");
    for part in [
        "trying again",
        "submitted as tasks end",
        "ended with 3",
        "3 trial(s) are not submitted yet",
        "cancelled 2 task(s)",
    ] {
        assert_has(&said, part);
    }
    assert_eq!(desk.json("status out")["generated"], 5);
}

#[test]
fn nodes_without_a_network_run_the_other_tasks() {
    let (revealing, extending) = (crate::reveal::till_with_issue(), crate::python::projects::project());
    revealing.tool("t", "", "win; joust-test >&2; sed -i 's/ && till.isOpen()//' temp/testcases/*");
    extending.joust("subjects project p --class shop.fare --out made");
    extending.tool(
        "t",
        "",
        "echo 'import shop.fare as m\ndef test_a(): assert m.fare(12) == 10' >temp/testcases/test_a.py",
    );
    for (desk, task, subject) in [(revealing, "reveal", "s.yaml"), (extending, "extend", "made")] {
        desk.write(
            "round.yaml",
            format!("task: {task}\nbudgets: [60]\nruns: 2\nsubjects: [{subject}]\ntools: [{{path: t}}]"),
        );
        // This fills the cache of the cluster's root too.
        let mut local = desk.command("run round.yaml --out local");
        local
            .envs((!rustix::process::geteuid().is_root()).then(|| ("JOUST_CACHE", desk.path("cache"))))
            .assert()
            .success();
        on_cluster(&desk, r#""$JOUST" run round.yaml --out out --slurm --mem 1GiB"#);
        assert_eq!(desk.measurements("out"), desk.measurements("local"));
        assert!(score(&desk.json("score out"), "t") > 0.0, "{task}");
    }
}
