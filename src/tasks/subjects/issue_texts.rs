//! Reads the reports of bugs from a folder of files that are named after them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use crate::util::exit::{BadInput, refuse};
use crate::util::files;

/// Wide enough to keep each paragraph on one line.
const WIDTH: usize = 100_000;

#[derive(Deserialize)]
struct LibroReport {
    title: String,
    /// In HTML.
    description: Option<String>,
}

/// By the bug's name, in lower case.
#[derive(Default)]
pub struct IssueTexts(BTreeMap<String, PathBuf>);

impl IssueTexts {
    pub fn open(folder: &Path) -> Result<Self> {
        let mut found = BTreeMap::new();
        for file in files::listing(&[folder])?.into_values() {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let Some(bug) = [".txt", ".md", ".json"].iter().find_map(|end| name.strip_suffix(end)) else { continue };
            if let Some(other) = found.insert(bug.replace('_', "-"), file.clone()) {
                refuse!("{} and {} are for one bug; remove one", other.display(), file.display());
            }
        }
        if found.is_empty() {
            refuse!(
                "--issues: {} has no report; give a folder with files such as Lang-45.md, .txt or .json",
                folder.display()
            );
        }
        Ok(Self(found))
    }

    /// As Markdown.
    pub fn of(&self, bug: &str) -> Result<Option<String>> {
        let Some(file) = self.0.get(&bug.to_lowercase()) else { return Ok(None) };
        let bad = |problem: String| BadInput(format!("{}: {problem}", file.display()));
        let bytes = files::read(file)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        anyhow::ensure!(!is_malformed, bad("it is not UTF-8; save it as that".into()));
        let text = if file.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) {
            let LibroReport { title, description } = serde_json::from_str(&text)
                .map_err(|error| bad(format!("{error}; write an object with `title` and `description`")))?;
            let body =
                html2text::config::plain().string_from_read(description.unwrap_or_default().as_bytes(), WIDTH)?;
            format!("# {}\n\n{body}", title.trim())
        } else {
            text.replace("\r\n", "\n")
        };
        Ok(Some(format!("{}\n", text.trim())))
    }
}

#[test]
fn a_report_is_text_markdown_or_json_with_html() {
    let folder = tempfile::tempdir().unwrap();
    let json = r#"{"issue_id": "7", "title": "Too few ", "description": "<p>a &lt; b<br/>x<span>[2]</span></p>"}"#;
    for (name, text) in [("Shop-1.json", json), ("shop_2.TXT", "\u{feff}One\r\nTwo\r\n"), ("Shop-3.json", "[]")] {
        files::write(&folder.path().join(name), text).unwrap();
    }
    let texts = IssueTexts::open(folder.path()).unwrap();
    assert_eq!(texts.of("Shop-1").unwrap().unwrap(), "# Too few\n\na < b\nx[2]\n");
    assert_eq!(texts.of("Shop-2").unwrap().unwrap(), "One\nTwo\n");
    assert!(texts.of("Shop-3").unwrap_err().to_string().contains("Shop-3.json"));
    assert_eq!(texts.of("Shop-4").unwrap(), None);
}
