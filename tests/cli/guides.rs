//! The README and the manual work as written.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use regex_lite::Regex;

use crate::support::{Desk, JOUST};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The README first, since it makes the round and the results that the other pages use.
fn pages() -> Vec<(PathBuf, String)> {
    let mut docs: Vec<PathBuf> =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|it| it.unwrap().path()).collect();
    docs.retain(|file| file.extension().is_some_and(|end| end == "md"));
    docs.sort();
    let all = ["README.md", "CONTRIBUTING.md"].map(|name| Path::new(ROOT).join(name)).into_iter().chain(docs);
    all.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn every_sh_block_runs() {
    let desk = Desk::new();
    // The system's Python has pandas.
    let path = format!("{}:/usr/bin:{}", Path::new(JOUST).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for (page, text) in pages() {
        for block in captures(r"(?s)```sh\n(.*?)```", &text) {
            let mut bash = Command::new("bash");
            bash.args(["-exc", &block]).env("PATH", &path).current_dir(desk.path(""));
            let expected = i32::from(block.trim_end().ends_with("# exits with 1"));
            bash.assert().append_context("page", page.display().to_string()).code(expected);
            count += 1;
        }
    }
    assert!(count >= 15, "only {count} blocks were found");
}

#[test]
fn every_command_that_a_page_shows_has_its_flags() {
    let desk = Desk::new();
    for (page, text) in pages() {
        for line in captures(r"(?m)(?:^|`)joust ([a-z][^`#\n]*(?:`|$|#))", &text) {
            let flags = captures(r" (--[a-z-]+)", &line);
            // A line of prose may begin with the program's name too.
            if flags.is_empty() {
                continue;
            }
            let words = if ["subjects ", "metrics ", "cache prune"].iter().any(|start| line.starts_with(start)) {
                2
            } else {
                1
            };
            let command = line.split(' ').take(words).collect::<Vec<_>>().join(" ");
            let known = captures(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", &desk.joust(&format!("{command} --help")));
            for flag in flags {
                assert!(known.contains(&flag), "{} gives `joust {command}` the flag {flag}", page.display());
            }
        }
    }
}

#[test]
fn the_command_reference_is_what_the_program_says() {
    fn describe(desk: &Desk, words: &str) -> String {
        let help = desk.joust(format!("{words} -h").trim_start());
        let listed = help.split("\n\n").find(|part| part.starts_with("Commands:")).unwrap_or_default();
        let own = format!("\n## {}\n\n```text\n{help}```\n", format!("joust {words}").trim_end());
        let names = captures(r"(?m)^  ([a-z0-9]+) ", listed).into_iter().filter(|name| name != "help");
        names.fold(own, |page, name| page + &describe(desk, format!("{words} {name}").trim_start()))
    }
    let file = Path::new(ROOT).join("docs/commands.md");
    let page = "# Commands\n\nEach command prints its part of this page with `--help`.\n".to_owned()
        + &describe(&Desk::new(), "");
    if fs::read_to_string(&file).unwrap() != page {
        fs::write(&file, page).unwrap();
        panic!("docs/commands.md was out of date, and has been written anew; commit it");
    }
}

#[test]
fn the_book_has_every_page() {
    let listed = captures(r"\]\((.*\.md)\)", &fs::read_to_string(Path::new(ROOT).join("docs/SUMMARY.md")).unwrap());
    for (page, _) in pages().iter().filter(|(page, _)| page.parent().unwrap().ends_with("docs")) {
        assert!(listed.iter().chain([&"SUMMARY.md".into()]).any(|name| page.ends_with(name)), "{}", page.display());
    }
}

#[test]
fn every_link_and_every_named_source_file_exists() {
    let anchor = |heading: String| {
        heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != ' ' && c != '-', "").replace(' ', "-")
    };
    for (page, text) in pages() {
        for link in captures(r"\]\(([^):]+)\)", &text) {
            let (file, wanted) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let headings = captures(r"(?m)^#+ (.*)", &fs::read_to_string(&target).unwrap());
                headings.into_iter().map(anchor).any(|anchor| anchor == wanted)
            };
            assert!(target.exists() && (wanted.is_empty() || has_heading()), "{} links to {link}", page.display());
        }
        for file in captures(r"`([\w-]+/[\w/-]+\.rs)`", &text) {
            let exists = ["", "src", "src/results"].iter().any(|base| Path::new(ROOT).join(base).join(&file).exists());
            assert!(exists, "{} names {file}", page.display());
        }
    }
}
