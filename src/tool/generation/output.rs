//! The files that a tool's run leaves, and their checksums.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::shape::TreeShape;
use crate::util::files;

/// Where the files of one run go. All lie in one folder, and the store gives them their names.
#[derive(Clone)]
pub struct ToolOutputPaths {
    /// The folder of the tests.
    pub suite: PathBuf,
    /// The folder of the other files that the tool wrote or changed.
    pub left: PathBuf,
    pub log: PathBuf,
    /// Holds a [`FileList`].
    pub file_list: PathBuf,
    /// Its requests and their answers, if it has a model.
    pub exchanges: PathBuf,
}

impl ToolOutputPaths {
    pub fn trees(&self) -> [&Path; 2] {
        [&self.suite, &self.left]
    }
}

/// The checksum of each file that was collected from a tool.
#[derive(Default, Serialize, Deserialize)]
pub struct FileList {
    pub suite: BTreeMap<String, String>,
    pub left: BTreeMap<String, String>,
    #[serde(default)]
    pub shape: TreeShape,
}

/// The checksums of the parts of a [`FileList`], and of the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputChecksums {
    pub suite_sha256: String,
    pub left_sha256: String,
    pub log_sha256: String,
    /// `None` if it was not recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape_sha256: Option<String>,
}

impl OutputChecksums {
    pub fn suite_is_empty(&self) -> bool {
        self.suite_sha256 == files::fingerprint(&FileList::default().suite)
    }

    /// Also writes the file list.
    pub fn record(output: &ToolOutputPaths) -> Result<Self> {
        let list = FileList {
            suite: files::checksums(&output.suite)?,
            left: files::checksums(&output.left)?,
            shape: TreeShape::of(output.trees())?,
        };
        files::write_json(&output.file_list, &list)?;
        Ok(Self {
            suite_sha256: files::fingerprint(&list.suite),
            left_sha256: files::fingerprint(&list.left),
            log_sha256: files::checksum(&output.log)?,
            shape_sha256: Some(files::fingerprint(&list.shape)),
        })
    }

    /// In the order of [`ToolOutputPaths::trees`].
    pub fn of_trees(&self) -> [&str; 2] {
        [&self.suite_sha256, &self.left_sha256]
    }

    /// The shape that the trees had, if it was recorded. Fails if the file list has been changed.
    pub fn shape(&self, output: &ToolOutputPaths) -> Result<Option<TreeShape>> {
        let Some(expected) = &self.shape_sha256 else { return Ok(None) };
        let FileList { shape, .. } = files::read_json(&output.file_list)?;
        ensure!(files::fingerprint(&shape) == *expected, "{} is not as joust wrote it", output.file_list.display());
        Ok(Some(shape))
    }
}
