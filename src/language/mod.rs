//! A subject in either language, for the layers that serve both.

mod ready;
mod stored;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use subjects::SubjectLanguage;

pub use ready::{InLanguage, ReadySubject, RuntimeChoice, RuntimeVersion, SubjectView, prepare, prepare_for_scoring};
pub use stored::StoredSubject;

use crate::assess::SuiteSize;
use crate::util::files::{self, Links};
use crate::{java, python};

/// What measures, for a plan.
pub fn toolchain(language: SubjectLanguage) -> BTreeMap<String, String> {
    if language == SubjectLanguage::Python { python::toolchain() } else { java::toolchain() }
}

pub fn is_source(language: SubjectLanguage, file: &Path) -> bool {
    if language == SubjectLanguage::Python { python::is_source(file) } else { java::answers::is_source(file) }
}

/// Of all sources in a folder, which need not exist.
pub fn suite_size(language: SubjectLanguage, suite: &Path) -> Result<SuiteSize> {
    let of_source = if language == SubjectLanguage::Python { python::suite_size } else { java::suite_size };
    let mut sum = SuiteSize::default();
    for item in files::walk(suite, Links::Keep).filter(|_| suite.exists()) {
        let (file, entry) = item?;
        if entry.file_type().is_file() && is_source(language, &file) {
            let own = of_source(&String::from_utf8_lossy(&files::read(entry.path())?));
            sum.lines += own.lines;
            sum.assertions += own.assertions;
            sum.ignore_annotations += own.ignore_annotations;
        }
    }
    Ok(sum)
}
