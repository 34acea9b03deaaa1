//! `joust publish`.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;

use crate::fake_service::{FakeService, says};
use crate::support::{Desk, assert_has};

/// The files of a folder that have this text.
pub fn holding(desk: &Desk, folder: &str, text: &str) -> String {
    let found = Command::new("grep").args(["-rlaF", text, folder]).current_dir(desk.path("")).output().unwrap();
    String::from_utf8(found.stdout).unwrap()
}

#[test]
fn a_package_has_what_the_tests_need_and_nothing_private_and_still_verifies() {
    let (service, desk) = (FakeService::start(|request| says(request, "answer-of-the-model")), Desk::new());
    let read = |file: &str| format!("java.nio.file.Files.readString(java.nio.file.Path.of({file})).trim()");
    // Only its coverage shows that the second test has a file.
    let tests = format!(
        "@Test public void reads() throws Exception {{ Till t = new Till(); t.add(Integer.parseInt({})); assertEquals({}, \"\" + t.total()); }}\n\
         @Test public void tries() {{ try {{ {}; new Till().isOpen(); }} catch (Exception none) {{}} }}",
        read(r#""da" + "ta/price""#),
        read(r#""made/total""#),
        read(r#""/opt/m/used""#)
    );
    desk.write("t/T.java", desk.class("T", &tests).read("tests/T.java"));
    desk.write("t/data/price", "5").write("t/data/other", "unread-file").write("t/program.bin", "program-of-the-tool");
    desk.write("m/used", "1").write("m/unused", "unread-mount").write("prompt.md", "words-of-the-prompt");
    let steps = "mkdir made; echo 5 >made/total; echo unread-output >made/notes; cp T.java temp/testcases; echo line-of-the-log >&2";
    desk.model_tool("t", &format!("ask question-of-the-tool 2>/dev/null; {steps}")).model_round(
        30,
        &["t"],
        &service.url(),
        "prompt: prompt.md",
    );
    desk.write(
        "round.yaml",
        desk.read("round.yaml").replace("model: m}", "model: m, env: {A: value-of-a-variable}, mounts: {/opt/m: m}}"),
    );
    desk.joust("generate round.yaml --out out");
    assert_has(&desk.fails(2, "publish out --out package"), "1 unfinished trial");
    desk.joust("redo out --tools t --reason reason-of-the-redo");
    let board = desk.json("run round.yaml --out out");

    let printed = desk.joust("publish out --out package");
    ["the earlier attempts of 1 trial", "t: data/price, made/total, used\n"]
        .iter()
        .for_each(|part| assert_has(&printed, part));
    let host = format!("\"{}\"", desk.record("t")["generation"]["host"].as_str().unwrap());
    let address = service.url().replace("http://", "").replace("/v1", "");
    let on_request = ["line-of-the-log", "words-of-the-prompt", "question-of-the-tool", "answer-of-the-model"];
    for private in
        ["unread-", "program-of-the-tool", "value-of-a-variable", &host, &address].into_iter().chain(on_request)
    {
        assert_ne!(holding(&desk, "out", private), "", "{private}");
        assert_eq!(holding(&desk, "package", private), "", "{private}");
    }
    let verified = desk.json("verify package --all --original out");
    assert_eq!((&verified["assessed_again"][0], &verified["tools"]), (&json!("trials/t/Till/30s/1"), &board["tools"]));
    assert_eq!(verified["original_digest"], desk.json("verify out --sample 0")["digest"]);
    assert_has(&desk.read("package/README.md"), verified["digest"].as_str().unwrap());
    assert_has(&desk.read("package/report.html"), "not a first attempt");
    assert_eq!(desk.json("score package")["models"], board["models"]);

    desk.joust("publish out --out fuller --with-logs --with-prompts");
    on_request.iter().for_each(|part| assert_ne!(holding(&desk, "fuller", part), "", "{part}"));
    desk.joust("verify fuller --sample 0");
    assert_has(&desk.fails(2, "publish out --out fuller"), "is there already");
    assert_has(&desk.fails(2, "run round.yaml --out package"), "is a published package");

    desk.joust("redo out --tools t --assessment --reason again");
    desk.command("verify package --sample 0 --original out").assert().code(1);
    desk.joust("assess out");
    desk.write(&format!("{}/suite/T.java", desk.trial("t")), "");
    assert_has(&desk.fails(1, "publish out --out forged"), "suite/T.java has changed");
}

#[test]
fn a_folder_of_an_earlier_release_can_be_published() {
    let desk = Desk::new();
    desk.joust(&format!(
        "publish {}/released/format-1-model/out --out package --with-prompts",
        crate::support::FIXTURES
    ));
    desk.joust("verify package --sample 0");
}
