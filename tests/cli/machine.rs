//! `joust doctor`, completions, the man page and colour.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, assert_has};

#[test]
fn the_doctor_gives_the_command_that_mends_each_lack() {
    let desk = Desk::new();
    assert_eq!(desk.json("doctor")["passed"], true);
    desk.write("limits.yaml", "{memory: 900TiB, cores: 9999}");
    let output = desk
        .command("doctor --limits limits.yaml")
        .env("PATH", desk.path(""))
        .assert()
        .code(1)
        .get_output()
        .stdout
        .clone();
    let text = String::from_utf8(output).unwrap();
    for part in [
        "FAIL  Maven\n",
        "apt install maven",
        "FAIL  sandbox\n",
        "apt install bubblewrap",
        "WARN  memory\n",
        "FAIL  cores\n",
    ] {
        assert_has(&text, part);
    }
}

#[test]
fn completions_and_man_pages_know_every_command() {
    let desk = Desk::new();
    desk.write("joust.bash", desk.joust("completions bash"));
    let complete = r#"source joust.bash; COMP_WORDS=(joust check --tr); COMP_CWORD=2; _joust joust --tr check; echo "${COMPREPLY[@]}""#;
    Command::new("bash").args(["-c", complete]).current_dir(desk.path("")).assert().stdout("--trace\n");
    assert_has(&desk.joust("man"), "joust\\-verify(1)");
    desk.joust("man --out man1");
    assert_has(&desk.read("man1/joust-subjects-pick.1"), "min\\-complexity");
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let on_terminal = |no_color: &str| {
        let mut command = Command::new("script");
        command.args(["-qec", &format!("{} score absent.csv", crate::support::JOUST), "/dev/null"]);
        String::from_utf8(
            command
                .env("TERM", "xterm")
                .env("NO_COLOR", no_color)
                .env_remove("CLICOLOR_FORCE")
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    assert_has(&on_terminal(""), "\x1b[31merror:\x1b[0m absent.csv");
    assert!(on_terminal("1").starts_with("error: absent.csv"));
    assert!(Desk::new().fails(2, "score absent.csv").starts_with("error: absent.csv"));
}
