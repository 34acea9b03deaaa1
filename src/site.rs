//! The machine that joust works on.

use anyhow::Result;

use crate::cache::Cache;
use crate::java::Jdks;
use crate::process::{Isolation, Layout, Limits, Sandbox};

pub struct Site {
    pub cache: Cache,
    pub jdks: Jdks,
    pub sandbox: Sandbox,
}

impl Site {
    pub fn open(isolation: Isolation, limits: Limits) -> Result<Self> {
        Self::with(Cache::open()?, isolation, limits)
    }

    pub fn with(cache: Cache, isolation: Isolation, limits: Limits) -> Result<Self> {
        let sandbox = Sandbox::new(&cache, isolation, limits)?;
        Ok(Self { cache, jdks: Jdks::default(), sandbox })
    }

    pub fn limits(&self) -> &Limits {
        &self.sandbox.limits
    }

    pub fn layout(&self, user: &str) -> Result<Layout<'_>> {
        self.sandbox.layout(&self.cache, user)
    }
}
