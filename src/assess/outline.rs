//! A source file of a suite, as the parser sees it.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Deserialize;

use super::Test;

#[derive(Deserialize)]
pub struct Outline {
    pub path: String,
    /// By binary name.
    pub classes: Vec<String>,
    pub methods: Vec<Method>,
    /// Every name that its code mentions.
    pub uses: BTreeSet<String>,
}

#[derive(Deserialize)]
pub struct Method {
    pub class: String,
    pub name: String,
    /// In UTF-16 units, with its annotations.
    #[serde(flatten)]
    pub span: Range<usize>,
    pub uses: BTreeSet<String>,
}

impl Method {
    pub fn key(&self) -> (String, String) {
        (self.class.clone(), self.name.clone())
    }
}

impl Test {
    /// The [`Method::key`] of its declaration, unless it is inherited.
    pub fn key(&self) -> (String, String) {
        let path = self.method.split('(').next().unwrap_or_default();
        match path.rsplit_once('.') {
            Some((nested, name)) => (format!("{}${}", self.class, nested.replace('.', "$")), name.to_owned()),
            None => (self.class.clone(), path.to_owned()),
        }
    }
}
