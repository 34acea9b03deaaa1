//! The sandbox in which a tool works.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use runtool_protocol::Benchmark;
use tempfile::TempDir;

use super::TESTS;
use crate::files;
use crate::java::Jdk;
use crate::process::Cell;
use crate::site::Site;
use crate::subject::{Classes, Prepared};
use crate::tool::{Tool, Variant, missing_jdk_homes, move_virtualenvs};

/// Furnished, and with no program yet.
pub struct Room {
    pub cell: Cell,
    /// The greeting, for one class.
    pub benchmark: Benchmark,
    pub environment: Vec<(String, String)>,
    /// The tool's folder inside.
    pub home: String,
    /// The tool's folder as it was frozen.
    pub original: PathBuf,
    /// On the host, and inside.
    pub mounts: Vec<(PathBuf, String)>,
    pub jdk: Jdk,
    _no_sources: TempDir,
}

impl Room {
    pub fn open(site: &Site, tool: &Tool, subject: &Prepared, run: u32) -> Result<Self> {
        let original = site.cache.unpacked(&tool.files)?;
        let jdk = tool.jdk.as_ref().map(|jdk| site.jdks.like(jdk)).transpose()?.unwrap_or(subject.frozen.jdk.clone());
        let no_sources = site.cache.scratch()?;
        let sources = subject.frozen.sources.as_ref().map(|sources| site.cache.unpacked(sources)).transpose()?;

        let mut layout = site.layout(tool.user())?;
        let classpath = subject.show(site, &mut layout, Classes::Fixed)?;
        let classes = subject.show_class_folder(&mut layout, &classpath);
        let sources = layout.show(sources.as_deref().unwrap_or(no_sources.path()), "/subject/sources");
        let mut jdk_at = missing_jdk_homes(&original);
        jdk_at.retain(|home| tool.mounts.iter().all(|mount| !home.as_str().starts_with(mount.at.as_str())));
        jdk_at.extend(tool.jdk_at.iter().cloned());
        let mounts = tool.unpacked_mounts(&site.cache)?;
        jdk_at.iter().for_each(|home| drop(layout.show(&jdk.home, home.as_str())));
        mounts.iter().for_each(|(host, inner)| drop(layout.show(host, inner)));

        let mut environment = subject.environment(&jdk.show(&mut layout));
        let mut options = format!("-XX:MaxRAM={}", site.limits().memory.0);
        // Another release may refuse the subject's arguments.
        if jdk.release == subject.frozen.jdk.release && !subject.frozen.jvm_args.is_empty() {
            options = format!("{options} {}", subject.tool_options(&classpath)?);
        }
        environment.extend([
            ("JOUST_RUN".into(), run.to_string()),
            ("JOUST_SUBJECT".into(), subject.frozen.id.to_string()),
            ("JAVA_TOOL_OPTIONS".into(), options),
        ]);
        environment.extend(tool.env.clone());
        environment.extend(tool.variant.iter().flat_map(Variant::environment));
        let home = layout.home().to_owned();
        let cell = layout.open()?;
        let furnish = || -> Result<()> {
            files::copy_tree(&original, &cell.home())?;
            move_virtualenvs(&cell.home(), &home)?;
            Ok([TESTS, "temp/data"].iter().try_for_each(|folder| fs::create_dir_all(cell.home().join(folder)))?)
        };
        // As text: a full home is not a full disk of the host's, which would stop the round.
        furnish().map_err(|error| anyhow!("{}'s home cannot be filled; check limits.disk. {error:#}", tool.name))?;
        let benchmark = Benchmark { sources, classes, classpath, tasks: 1 };
        Ok(Self { cell, benchmark, environment, home, original, mounts, jdk, _no_sources: no_sources })
    }
}
