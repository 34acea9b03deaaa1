//! A source file of a suite, as the parser sees it.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Deserialize;

use crate::assess::Test;

#[derive(Deserialize)]
pub struct SourceOutline {
    pub path: String,
    pub classes: Vec<SourceClass>,
    pub methods: Vec<SourceMethod>,
    /// Every name that its code mentions.
    pub uses: BTreeSet<String>,
    /// Outside its methods.
    pub calls: Vec<MethodCall>,
}

#[derive(Deserialize)]
pub struct SourceClass {
    /// The binary one.
    pub name: String,
    #[serde(flatten)]
    pub span: Range<usize>,
    /// The simple names in its `extends` and `implements`.
    pub parents: BTreeSet<String>,
}

#[derive(Deserialize)]
pub struct MethodCall {
    pub name: String,
    /// `None` for a method reference.
    pub arguments: Option<usize>,
    /// Whether it has no receiver but `this` or `super`.
    pub own: bool,
}

#[derive(Deserialize)]
pub struct SourceMethod {
    pub class: String,
    pub name: String,
    pub parameters: usize,
    /// False if it is a helper, whatever its name.
    pub may_be_test: bool,
    /// In UTF-16 units, with its annotations.
    #[serde(flatten)]
    pub span: Range<usize>,
    pub uses: BTreeSet<String>,
    pub calls: Vec<MethodCall>,
}

impl Test {
    /// The class and name of its [`SourceMethod`], unless it is inherited.
    pub fn key(&self) -> (String, String) {
        let path = self.method.split('(').next().unwrap_or_default();
        match path.rsplit_once('.') {
            Some((nested, name)) => (format!("{}${}", self.class, nested.replace('.', "$")), name.to_owned()),
            None => (self.class.clone(), path.to_owned()),
        }
    }
}
