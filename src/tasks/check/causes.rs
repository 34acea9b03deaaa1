//! Recognises the usual causes of failure in what a tool or its tests have said.

use std::path::Path;

use regex_lite::Regex;

use crate::language::Language;

const NETWORK: [&str; 9] = [
    "UnknownHostException",
    "Network is unreachable",
    "Temporary failure in name resolution",
    "Could not resolve host",
    "unable to resolve host",
    "Name or service not known",
    "Connection refused",
    "Failed to connect to",
    "ENETUNREACH",
];
const ABSENT: [&str; 5] =
    ["No such file", "not found", "Unable to access jarfile", "NoSuchFileException", "can't open"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

fn line_with<'a>(text: &'a str, signs: &'a [&str]) -> impl Iterator<Item = &'a str> {
    text.lines().filter(|line| signs.iter().any(|sign| line.contains(sign))).map(str::trim)
}

fn quoted(line: &str) -> String {
    line.chars().take(300).collect()
}

/// The cause and the remedy.
pub fn find(log: &str, origin: &Path, language: &dyn Language) -> Option<(String, String)> {
    language
        .diagnose(log, false)
        .or_else(|| network(log))
        .or_else(|| absent_path(log, origin))
        .or_else(|| {
            let line = line_with(log, &["command not found"]).next()?;
            let remedy = "put the program in the tool's folder: the sandbox has only /usr of this machine";
            Some((format!("A program is missing: {}", quoted(line)), remedy.into()))
        })
        .or_else(|| {
            let line = line_with(log, &["Read-only file system"]).next()?;
            Some((
                format!("It wrote where it may not: {}", quoted(line)),
                "write only in the tool's folder and in /tmp".into(),
            ))
        })
}

pub fn network(text: &str) -> Option<(String, String)> {
    let line = line_with(text, &NETWORK).next()?;
    let remedy = "the sandbox has no network but a loopback of its own; put all that the tool downloads in its folder";
    Some((format!("It tried the network: {}", quoted(line)), remedy.into()))
}

fn absent_path(log: &str, origin: &Path) -> Option<(String, String)> {
    let absolute = pattern(r#"(?:^|[\s'"(])(/[\w.+@-][^\s:'",)]*)"#);
    // The last path of a line is the missing one: the first may be the script that speaks.
    let paths = line_with(log, &ABSENT).filter_map(|line| Some(absolute.captures_iter(line).last()?.get(1)?.as_str()));
    let path = paths.into_iter().find(|path| {
        !["/tmp/", "/subject/", "/usr/bin/env"].iter().any(|own| path.starts_with(own))
            || Path::new(path).starts_with(origin)
    })?;
    Some((format!("It uses the hard-coded path {}, which the sandbox lacks.", quoted(path)), path_remedy(path, origin)))
}

pub fn path_remedy(path: &str, origin: &Path) -> String {
    match Path::new(path).strip_prefix(origin) {
        Ok(inside) => format!("write it relative to the tool's folder, as ./{}", inside.display()),
        Err(_) if path.contains("/bin/java") || path.contains("/jvm/") => {
            "use $JAVA_HOME, or show the JDK there (--jdk-at, and `jdk_at` in a round)".into()
        }
        Err(_) => "put it in the tool's folder, or mount it (--mount, and `mounts` in a round)".into(),
    }
}

#[test]
fn the_words_of_other_programs_are_recognised() {
    let cause = |log| {
        find(log, Path::new("/data/tool"), crate::language::of(crate::language::USUAL))
            .map(|(cause, remedy)| format!("{cause} {remedy}"))
            .unwrap_or_default()
    };
    assert!(cause("java.net.UnknownHostException: example.invalid").starts_with("It tried the network"));
    assert!(cause("Error: Unable to access jarfile /data/tool/lib/a.jar").ends_with("as ./lib/a.jar"));
    assert!(cause("python3: can't open file '/opt/gen.py': [Errno 2]").contains("path /opt/gen.py, which"));
    assert!(cause("./runtool: line 3: /opt/jdk/bin/java: No such file or directory").contains("--jdk-at"));
    assert!(cause("Unsupported major.minor version 55.0").contains("it is for JDK 11, and this is an older one"));
    assert_eq!(cause("cat: a/b: No such file or directory"), "");
}
