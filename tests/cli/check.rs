//! `joust init` and `joust check`. Each failure has a broken wrapper, made from the working one.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::support::{Desk, assert_has, items};

/// The wrapper `t` in a language, with some of its text replaced.
fn wrapper(language: &str, changes: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.joust(&format!("init t --wrapper {language}"));
    for (from, to) in changes {
        let file =
            ["t/runtool", "t/SmokeTest.template"].into_iter().find(|file| desk.read(file).contains(from)).unwrap();
        desk.write(file, desk.read(file).replacen(from, to, 1));
    }
    desk
}

/// The checks that fail, with what varies from run to run masked.
fn failures(desk: &Desk, flags: &str) -> String {
    let output = desk.command(format!("check t --json {flags}").trim()).assert().code(1).get_output().stdout.clone();
    let checked: Value = serde_json::from_slice(&output).unwrap();
    let failed = items(&checked["checks"]).iter().filter(|check| check["status"] == "failed");
    let line = |check: &Value| ["id", "cause", "remedy"].map(|key| check[key].as_str().unwrap()).join("\n") + "\n";
    let text = failed.map(line).collect::<String>().replace(desk.path("").to_str().unwrap(), "#/");
    regex_lite::Regex::new(r"\d+\.\d s|\d+%|line \d+").unwrap().replace_all(&text, "#").into_owned()
}

const BEFORE_READY: &str = "\necho READY\n\nfor";
const GENERATE: &str = "    generate >&2 </dev/null\n";

macro_rules! broken {
    ($($name:ident: $language:literal, $flags:literal, $($from:expr => $to:expr),+;)+) => {$(
        #[test]
        fn $name() {
            insta::assert_snapshot!(stringify!($name), failures(&wrapper($language, &[$(($from, $to)),+]), $flags), "");
        }
    )+};
}

broken! {
    an_interpreter_that_the_sandbox_lacks: "shell", "", "#!/bin/bash" => "#!/opt/conda/bin/bash";
    windows_line_ends: "shell", "", "#!/bin/bash" => "#!/bin/bash\r";
    a_hard_coded_path: "shell", "", "set -eu" => "set -eu; /opt/mytool/bin/start";
    an_unflushed_ready: "python", "", ", flush=True)" => ")", "import sys" => "import sys; input = lambda: sys.stdin.readline().strip()";
    a_read_too_many: "shell", "", "read -r classes" => "read -r classes; read -r more";
    a_missing_class_path_entry: "shell", "", BEFORE_READY => "\nprintf 'CLASSPATH\\n1\\nlib/gone.jar\\nREADY\\n'\nfor";
    only_one_class: "shell", "", "    echo READY\ndone" => "    echo READY; exit\ndone";
    over_the_budget: "shell", "--budget 3", GENERATE => "generate >&2; [ \"$classes\" = 2 ] || [ \"$class\" != demo.Tank ] || sleep 3.1\n";
    killed_at_twice_the_budget: "shell", "--budget 1", GENERATE => "generate >&2; sleep 60\n";
    tests_in_the_wrong_place: "shell", "", "temp/testcases/$name" => "temp/$name";
    a_missing_runtime_jar: "shell", "", "import org.junit.Test;" => "import org.junit.Test; import mytool.runtime.Oracle;";
    a_test_that_fails: "shell", "", "Object instance = null;" => "Object instance = null; org.junit.Assert.fail(\"wrong\");";
    tests_of_nothing: "shell", "", "Class.forName(\"CLASS_UNDER_TEST\")" => "Class.forName(\"java.lang.Void\")";
    a_process_left_behind: "shell", "", GENERATE => "generate >&2; sleep 600 >/dev/null &\n";
}

#[test]
fn a_network_attempt() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("set -eu; exec 3<>/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    insta::assert_snapshot!(failures(&wrapper("shell", &[("set -eu", &connect)]), ""));
}

#[test]
fn a_class_file_too_new_for_the_jdk() {
    let desk = wrapper("java", &[("javac -d temp/data Wrapper.java >&2", ""), ("-cp temp/data", "-cp .")]);
    Command::new("javac").args(["--release", "11"]).arg(desk.path("t/Wrapper.java")).assert().success();
    insta::assert_snapshot!(failures(&desk, "--jdk 8"));
}

#[test]
fn each_wrapper_of_init_passes_as_it_stands() {
    for language in ["shell", "python", "java"] {
        let desk = wrapper(language, &[]);
        let text = desk.joust("check t --trace");
        assert_eq!(text.lines().filter(|line| line.starts_with("ok ")).count(), 10, "{text}");
        for part in ["s  joust: BENCHMARK", "s   tool: READY", "s  joust: demo.Grades", "This trial's score"] {
            assert_has(&text, part);
        }
        assert_has(&desk.fails(2, &format!("init t --wrapper {language}")), "it is there already");
    }
}

#[test]
fn the_shell_is_in_the_tools_own_sandbox() {
    let desk = wrapper("shell", &[]);
    let lines = r#"pwd; ./runtool <<<"$JOUST_DIALOGUE"; ls temp/testcases; tty; exit 0"#;
    // The second time, `script` gives joust a terminal.
    for (program, terminal) in
        [("exec \"$0\" check t --shell", "not a tty"), ("script -qec \"$0 check t --shell\" /dev/null", "/dev/pts/0")]
    {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{program}; true"), crate::support::JOUST]).current_dir(desk.path(""));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        writeln!(input, "{lines}").unwrap();
        let text = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        for part in ["/home/t", "demo_TankTest.java", terminal] {
            assert_has(&text, part);
        }
    }
    assert!(fs::metadata(desk.path("t/temp")).is_err());
}
