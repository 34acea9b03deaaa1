//! Builds a Gradle project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::module::BuiltProject;
use super::outside_values::{Setting, settings_in};
use super::tool::BuildCall;
use crate::language::java::jdk;
use crate::util::files;

/// How many lines of Gradle's output explain a failure.
const CAUSE_LINES: usize = 25;

/// The nearest folder with a settings file, which is where Gradle itself would start.
pub(super) fn root(folder: &Path) -> PathBuf {
    let has_settings =
        |above: &&Path| ["settings.gradle", "settings.gradle.kts"].iter().any(|it| above.join(it).is_file());
    folder.ancestors().find(has_settings).unwrap_or(folder).to_owned()
}

pub(super) fn build(call: &BuildCall, scopes: &[PathBuf]) -> Result<BuiltProject> {
    let jdk = jdk::choose(call.options.jdk.as_ref())?;
    let [script, request, answers] = ["describe.gradle", "request.json", "modules"].map(|name| call.scratch.join(name));
    files::write(&script, include_str!("../../../../templates/describe.gradle"))?;
    files::write_json(
        &request,
        &json!({"scopes": scopes, "tests": !call.options.without_tests, "answers": answers, "user_home": call.scratch.join("user-home")}),
    )?;
    let homes: Vec<String> = jdk::all().map(|jdk| jdk.home.display().to_string()).collect();
    let settings = [
        // No process is to outlive the command.
        "--no-daemon".to_owned(),
        "--quiet".into(),
        format!("--init-script={}", script.display()),
        format!("-PjoustRequest={}", request.display()),
        // The script reads each project while its task runs, which these two forbid.
        "-Dorg.gradle.configuration-cache=false".into(),
        "-Dorg.gradle.configureondemand=false".into(),
        format!("-Porg.gradle.java.installations.paths={}", homes.join(",")),
    ];
    call.run(&jdk, &[&settings[..], &call.options.arguments, &["joustDescribe".into()]].concat(), cause)?;
    let modules = files::listing(&[answers])?.values().map(|answer| files::read_json(answer)).collect::<Result<_>>()?;
    Ok(BuiltProject { jdk, modules })
}

/// The properties in Gradle's folder for the user, which the build has named.
pub(super) fn user_settings(call: &BuildCall) -> Result<Vec<Setting>> {
    let home = PathBuf::from(String::from_utf8(files::read(&call.scratch.join("user-home"))?)?);
    let text = fs::read(home.join("gradle.properties")).unwrap_or_default();
    Ok(settings_in(&String::from_utf8_lossy(&text).replace("systemProp.", "")))
}

/// The compiler's errors come before Gradle's own words, and general advice after them.
fn cause(output: &str) -> String {
    let lines: Vec<&str> =
        output.lines().take_while(|line| !line.starts_with("* Try:")).filter(|it| !it.is_empty()).collect();
    let own = lines.iter().position(|line| line.starts_with("* What went wrong:") || line.starts_with("* Where:"));
    lines[own.unwrap_or(0)..]
        .iter()
        .chain(&lines[..own.unwrap_or(0)])
        .take(CAUSE_LINES)
        .copied()
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn gradles_own_words_come_first_and_its_advice_not_at_all() {
    let output = "A.java:1: error: no\n\n* What went wrong:\nCompilation failed\n\n* Try:\n> Run with --scan\n";
    assert_eq!(cause(output), "* What went wrong:\nCompilation failed\nA.java:1: error: no");
    assert_eq!(cause("no such host\n"), "no such host");
}
