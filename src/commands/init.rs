//! `joust init`.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::console;
use crate::exit::BadInput;

#[derive(Args)]
pub struct Init {
    /// The file to write. It must not exist yet
    #[arg(default_value = "round.yaml")]
    file: PathBuf,
}

impl Init {
    pub fn execute(self) -> Result<()> {
        let name = self.file.display();
        File::create_new(&self.file)
            .and_then(|mut file| file.write_all(include_bytes!("../../examples/short.yaml")))
            .map_err(|cause| BadInput(format!("cannot write {name}: {cause}; name a new file")))?;
        console::note(&format!("wrote {name}; next: joust run {name} --out results"));
        Ok(())
    }
}
