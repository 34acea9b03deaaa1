//! Builds the library that copies a JVM. The binary embeds it and other sources, which Cargo would not otherwise watch.

use std::env;
use std::path::PathBuf;

fn main() {
    for embedded in ["native", "examples/check", "examples/check-python"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
    let library = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it")).join("libcopier.so");
    let mut compiler = cc::Build::new().opt_level(2).debug(false).get_compiler().to_command();
    // A new thread jumps to another stack, which both of these checks would take for an attack.
    compiler.args(["-U_FORTIFY_SOURCE", "-fcf-protection=none"].iter().filter(|_| is_x86_64()));
    compiler.args(["-shared", "-fvisibility=hidden", "-pthread", "-Wl,-z,now", "native/copier.c", "-o"]).arg(library);
    assert!(compiler.status().is_ok_and(|status| status.success()), "cannot compile native/copier.c: {compiler:?}");
}

fn is_x86_64() -> bool {
    env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "x86_64")
}
