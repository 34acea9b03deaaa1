//! Writes subject files.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;
use serde_yaml::{Mapping, Value};
use subjects::yaml::Document;
use subjects::{Date, Subject};

use crate::util::{files, text};

/// The keys that the subjects of one project have in common, as their language writes them.
pub struct SubjectTemplate {
    /// The key that names what is under test.
    unit: &'static str,
    keys: Mapping,
    /// Every file and folder that they name.
    paths: Vec<PathBuf>,
}

impl SubjectTemplate {
    pub fn new(unit: &'static str, keys: &impl Serialize, paths: Vec<PathBuf>) -> Result<Rc<Self>> {
        Ok(Rc::new(Self { unit, keys: serde_yaml::from_value(serde_yaml::to_value(keys)?)?, paths }))
    }

    pub fn for_unit(self: &Rc<Self>, id: String, class: &str) -> SubjectFile {
        SubjectFile { id, class: class.to_owned(), template: Rc::clone(self), fault: FaultKeys::default() }
    }
}

pub struct SubjectFile {
    pub id: String,
    class: String,
    template: Rc<SubjectTemplate>,
    pub fault: FaultKeys,
}

/// What a subject file says of its real fault.
#[derive(Clone, Default, Serialize)]
pub struct FaultKeys {
    pub fixed_on: Option<Date>,
    pub bug: Option<String>,
    pub issue: Option<PathBuf>,
    pub issue_url: Option<String>,
    pub trigger: Option<PathBuf>,
}

impl SubjectFile {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.template.paths.iter().chain(&self.fault.trigger).chain(&self.fault.issue)
    }

    pub(super) fn name(&self) -> String {
        format!("{}.yaml", self.id)
    }

    fn text(&self) -> Result<String> {
        let own = [("id", &self.id), (self.template.unit, &self.class)];
        let mut keys: Mapping = own.into_iter().map(|(key, value)| (key.into(), Value::from(value.as_str()))).collect();
        keys.extend(self.template.keys.clone());
        let of_fault: Mapping = serde_yaml::from_value(serde_yaml::to_value(&self.fault)?)?;
        keys.extend(of_fault.into_iter().filter(|(_, value)| !value.is_null()));
        Ok(serde_yaml::to_string(&keys)?)
    }

    /// As a round would read it. Its paths are absolute, and errors name `origin` in place of a file.
    pub fn subject(&self, origin: &str) -> Result<Subject> {
        Ok(Subject::parse(&Document::new(origin, self.text()?))?)
    }

    /// `origin` becomes a comment at its top. Returns its path.
    pub fn write(&self, folder: &Path, origin: &str) -> Result<PathBuf> {
        let path = folder.join(self.name());
        files::write(&path, format!("# {}\n{}", text::escape_line(origin), self.text()?))?;
        Ok(path)
    }
}
