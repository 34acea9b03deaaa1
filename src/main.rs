//! The `joust` binary.

use include_dir::include_dir;
use joust::cli::Carried;

static CARRIED: Carried = Carried {
    java: include_dir!("$CARGO_MANIFEST_DIR/jvm/src/main"),
    java_pom: include_str!("../jvm/pom.xml"),
    python: include_dir!("$CARGO_MANIFEST_DIR/python"),
};

fn main() -> std::process::ExitCode {
    joust::cli::main(&CARRIED)
}
