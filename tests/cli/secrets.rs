//! What belongs to the user's machine reaches no subject and no results folder.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::projects::{edit, market};
use crate::support::{Desk, assert_has};

/// joust packs its archives without compression, so this also looks into those.
fn assert_nowhere(desk: &Desk, folder: &str, secrets: &[&str]) {
    for secret in secrets {
        Command::new("grep").args(["-rlF", secret, folder]).current_dir(desk.path("")).assert().code(1);
    }
}

#[test]
fn a_tools_file_of_secrets_is_not_stored() {
    let desk = Desk::new();
    desk.tool("t", "", "ls -A . /opt/data >&2").write("t/.env", "PW=hunter2").write("t/.env.example", "PW=");
    desk.write("data/prod.env", "PW=hunter2").write("data/table", "").round(10, &["t"], "");
    edit(&desk, "round.yaml", "path: t", "path: t, mounts: {/opt/data: data}");
    assert_has(&desk.fails(0, "generate round.yaml --out out"), "t/.env is left out");
    assert!(desk.log("t").contains(".env.example") && desk.log("t").contains("table"));
    assert_nowhere(&desk, "out", &["hunter2"]);
}

#[test]
fn nor_is_one_beside_a_subjects_sources() {
    let desk = Desk::new();
    desk.write("p/S.java", "public class S { int one() { return 1; } }")
        .write("p/.env", "PW=hunter2")
        .write("p/data/sample.env", "A=kept");
    desk.write("s.yaml", "{id: S, class: S, fixed: {sources: p}}").tool("t", "", "find $src >&2");
    desk.write("round.yaml", "{budgets: [10], runs: 1, subjects: [s.yaml], tools: [{path: t}]}");
    assert_has(&desk.fails(0, "generate round.yaml --out out"), "p/.env is left out");
    assert_has(&desk.read("out/trials/t/S/10s/1/tool.log"), "sample.env");
    assert_nowhere(&desk, "out", &["hunter2"]);
}

#[test]
fn what_maven_takes_from_the_environment_and_the_settings_is_not_stored() {
    let desk = market();
    let profile = "<id>own</id><properties><db.user>of-settings</db.user></properties>";
    let settings = format!("<settings><profiles><profile>{profile}</profile></profiles></settings>");
    let properties = "<db.url>db://me:${env.PW}@host</db.url><login>${db.user}</login>";
    let surefire = format!(
        "<plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>\
         <systemPropertyVariables>{properties}</systemPropertyVariables></configuration></plugin></plugins>"
    );
    let filtered =
        "<resources><resource><directory>config</directory><filtering>true</filtering></resource></resources>";
    edit(&desk, "market/shop/pom.xml", "</project>", &format!("<build>{filtered}{surefire}</build></project>"));
    desk.write("settings.xml", settings).write("market/shop/config/db.properties", "password=${env.OTHER}");
    let global = desk.path("settings.xml").display().to_string();
    let mut command =
        desk.command(&format!("subjects project market/shop --class Discount --out made -- -gs {global} -Pown"));
    let said = String::from_utf8(
        command.envs([("PW", "hunter2"), ("OTHER", "swordfish")]).assert().success().get_output().stderr.clone(),
    )
    .unwrap();
    ["db.url, with a value from PW", "login, with a value from db.user", "db.properties"]
        .iter()
        .for_each(|it| assert_has(&said, it));
    assert_eq!(
        subjects::read(&desk.path("made/Discount.yaml")).unwrap()[0].java().unwrap().jvm_args,
        ["-Dbasedir={workdir}", "-Dshop.currency=EUR"]
    );
    assert_nowhere(&desk, "made", &["hunter2", "swordfish", "of-settings"]);
}
