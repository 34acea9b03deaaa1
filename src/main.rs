//! joust runs competitions between Java unit-test generators. `docs/architecture.md` maps the modules.

mod analysis;
mod assess;
mod cache;
mod check;
mod commands;
mod console;
mod doctor;
mod exit;
mod files;
mod generate;
mod harvest;
mod import;
mod java;
mod jvm;
mod minimize;
mod process;
mod regress;
mod report;
mod round;
mod site;
mod slurm;
mod status;
mod store;
mod subject;
mod tool;
mod units;
mod verify;
mod views;

use std::process::ExitCode;

use clap::Parser;

use exit::Exit;
use process::interrupt;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let outcome = match &arguments[..] {
        [_, first, home] if first == process::init::ARGUMENT => process::init::run(home.as_ref()).map_err(Into::into),
        [_, first, farewell, folders @ ..] if first == interrupt::ARGUMENT => {
            console::note(&farewell.to_string_lossy());
            interrupt::clear_up(folders);
            return ExitCode::from(Exit::Interrupted as u8);
        }
        _ => interrupt::watch().map_err(Into::into).and_then(|()| commands::Command::parse_from(arguments).execute()),
    };
    let exit = outcome.inspect_err(console::error).map_or_else(|error| Exit::of(&error), |()| Exit::Success);
    ExitCode::from(exit as u8)
}
