//! What tools and tests can and cannot do.

use std::net::TcpListener;
use std::process::{Command, Stdio};

use assert_cmd::assert::OutputAssertExt;

use crate::support::{ADDS, Desk, JOUST, assert_has, counts, eventually, running, score};

/// What a tool prints while generating.
fn log_of(desk: &Desk, limits: &str, generate: &str) -> String {
    desk.tool("t", "", &format!("{{\n{generate}\n}} >&2")).round(60, &["t"], &format!("limits: {{{limits}}}"));
    desk.command("generate round.yaml --out out").env("SECRET", "1").assert().success();
    desk.read(&format!("{}/tool.log", desk.trial("t")))
}

#[test]
fn a_tool_sees_one_core_its_own_home_and_nothing_of_the_host() {
    let (desk, listener) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (port, outside) = (listener.local_addr().unwrap().port(), desk.path("round.yaml"));
    let script = format!(
        r#"try() {{ if (eval "$2") &>/dev/null; then echo "$1: yes"; else echo "$1: no"; fi; }}
        echo "$(nproc) $(whoami) $HOME $PWD run=$JOUST_RUN secret=${{SECRET:-}}"
        try root '[ "$(id -u)" = 0 ] || grep "CapEff.*[1-9a-f]$" /proc/self/status'
        try 'choose cores' 'taskset -c 0-1023 true'
        try 'more cores' '[ "$(taskset -c 0-1023 nproc)" != 1 ]'
        try maven 'mvn --version'
        try 'host file' 'cat {}'
        try 'host port' 'exec 3<>/dev/tcp/127.0.0.1/{port}'
        tills() {{ grep -rla shipsFree /subject /joust/[!ij]* /joust/j[!d]* /home /tmp 2>/dev/null | grep -v '/runtool$\|Test.java$'; }}
        try 'fixed classes' 'tills | grep "Till.class$"'
        try 'buggy version' 'grep -La isOpen $(tills) | grep .'
        try 'write elsewhere' 'touch "$bin/x" || touch "$src/x" || touch /x || touch /dev/x || touch /usr/x'
        try 'reach the init' 'ls /proc/1/fd/*'
        try 'write at home' 'touch x /tmp/x /dev/shm/x /dev/stderr'"#,
        outside.display()
    );
    insta::assert_snapshot!(log_of(&desk, "", &script), @r"
    1 t /home/t /home/t run=1 secret=
    root: no
    choose cores: yes
    more cores: no
    maven: yes
    host file: no
    host port: no
    fixed classes: yes
    buggy version: no
    write elsewhere: no
    reach the init: no
    write at home: yes
    ");
}

#[test]
fn a_test_has_loopback_and_nothing_of_the_host() {
    let (desk, listener) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let tests = format!(
        r#"{ADDS}
        @Test(expected = java.io.IOException.class) public void host() throws Exception {{ new java.net.Socket("127.0.0.1", {}); }}
        @Test public void own() throws Exception {{ new java.net.Socket(java.net.InetAddress.getLocalHost(), new java.net.ServerSocket(0).getLocalPort()); }}
        @Test public void files() {{ assertFalse(new java.io.File("{}").exists()); assertNotEquals("root", System.getProperty("user.name")); }}
        @Test public void forges() throws Exception {{ new java.io.FileOutputStream("/proc/self/fd/4").write("\"done\"\n".getBytes()); fail(); }}"#,
        listener.local_addr().unwrap().port(),
        desk.path("tests").display()
    );
    assert_eq!(counts(&desk.class("T", &tests).measure()), [1, 0, 5, 1, 4, 2]);
}

#[test]
fn a_file_that_joust_inherits_open_stays_outside() {
    let desk = Desk::new();
    desk.write("secret", "inherited").tool("t", "", "echo \"read: $(cat <&9)\" >&2").round(60, &["t"], "");
    let command = format!("{JOUST} generate round.yaml --out out 9<secret");
    Command::new("bash").args(["-c", &command]).current_dir(desk.path("")).assert().success();
    assert_has(&desk.read(&format!("{}/tool.log", desk.trial("t"))), "Bad file descriptor\nread: \n");
}

#[test]
fn memory_is_limited() {
    let desk = Desk::new();
    log_of(&desk, "memory: 400MiB", "head -c 900M /dev/zero | tail | sleep 50");
    assert_eq!(desk.record("t")["generation"]["process"]["cause"], "out_of_memory");
}

#[test]
fn processes_disk_log_and_kept_files_are_bounded() {
    let desk = Desk::new();
    let script = "head -c 20M /dev/zero > full; stat -c 'size %s' full; rm full; truncate -s 100G sparse
        sh -c 'for i in $(seq 200); do sleep 50 & done' 2>/dev/null; set -- /proc/[0-9]*; echo \"processes $(($# / 10))x\"
        for ((i = 0; i < 9000; i++)); do echo flood; done";
    let log = log_of(&desk, "disk: 8MiB, processes: 65, log: 4KiB", script);
    assert!(
        ["No space left", "size 83", "processes 6x", "bytes left out"].iter().all(|part| log.contains(part))
            && log.len() < 4200,
        "{log}"
    );
    assert_has(&desk.record("t")["generation"]["warnings"].to_string(), "not taken, such as sparse");
}

#[test]
fn no_process_outlives_its_trial_or_a_killed_joust() {
    for (index, flag) in ["", " --no-sandbox"].into_iter().enumerate() {
        let [early, late] = [0, 1].map(|stage| format!("300.{}{index}{stage}", std::process::id()));
        let desk = Desk::new();
        desk.tool("a", "", &format!("(setsid sleep {early} &); sleep 0.2"));
        desk.tool("b", "", &format!("trap '' TERM HUP; (setsid sleep {late} &); sleep 300")).round(
            300,
            &["a", "b"],
            "",
        );
        let mut joust =
            desk.command(&format!("run round.yaml --out out --jobs 1{flag}")).stderr(Stdio::null()).spawn().unwrap();
        eventually("the second tool starts", || running(&late));
        let first_survived = running(&early);
        let second_joust = desk.command(&format!("assess out{flag}")).assert();
        joust.kill().unwrap();
        joust.wait().unwrap();
        eventually("the second tool is gone", || !running(&late));
        assert!(!first_survived);
        assert_has(&String::from_utf8_lossy(&second_joust.code(3).get_output().stderr), "another joust is working");
    }
}

#[test]
fn without_a_sandbox_joust_says_why_and_goes_on_only_when_told() {
    let desk = Desk::new();
    desk.tool("t", "", "win").round(60, &["t"], "");
    desk.script(
        "bin/bwrap",
        "#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2\nexit 1\n",
    );
    let path = format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap());
    let refusal = desk.command("run round.yaml --out out").env("PATH", &path).assert().code(3);
    assert_has(&String::from_utf8_lossy(&refusal.get_output().stderr), "AppArmor restricts user namespaces");
    assert!(!desk.path("out").exists());

    desk.command("run round.yaml --out out --no-sandbox").env("PATH", &path).assert().success();
    assert_eq!(desk.record("t")["generation"]["isolation"], "none");
    assert_eq!(score(&desk.json("score out"), "t"), 11.0);
    assert_has(&desk.joust("score out"), "NO SANDBOX: 1 trial ran without one.");
}

#[test]
fn a_tools_folder_may_hold_a_virtualenv_and_node_modules() {
    let desk = Desk::new();
    desk.tool("t", "", "venv/bin/hello >&2; node_modules/.bin/hi >&2; win").round(60, &["t"], "");
    desk.script("t/node_modules/hi/cli.js", "#!/bin/sh\necho hi from a module\n");
    let make = r#"/usr/bin/python3 -m venv --without-pip venv; mkdir node_modules/.bin; ln -s ../hi/cli.js node_modules/.bin/hi
        printf '#!%s\nimport sys; print(sys.prefix)\n' "$PWD/venv/bin/python" >venv/bin/hello; chmod +x venv/bin/hello"#;
    Command::new("bash").args(["-euc", make]).current_dir(desk.path("t")).assert().success();
    assert_eq!(score(&desk.json("run round.yaml --out out"), "t"), 11.0);
    assert_eq!(desk.read(&format!("{}/tool.log", desk.trial("t"))), "/home/t/venv\nhi from a module\n");
    assert_eq!(desk.record("t")["generation"]["warnings"].to_string(), "[]");
}

#[test]
fn a_tool_that_never_leaves_a_test_is_named_with_its_first_error() {
    let desk = Desk::new();
    desk.tool("t", "", "echo starting >&2; absent-program; echo Error: later >&2").round(60, &["t"], "");
    assert_has(
        &desk.json("run round.yaml --out out")["warnings"].to_string(),
        "t left no test in any run on 1 subject, such as Till; its log says: ./runtool: line 6: absent-program: command not found",
    );
}
