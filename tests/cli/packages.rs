//! The wheel and the `.deb` of `scripts/package`.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, assert_has};

#[test]
fn each_package_runs_the_short_round_without_rust() {
    let (desk, root) = (Desk::new(), env!("CARGO_MANIFEST_DIR"));
    Command::new(format!("{root}/scripts/package")).arg(desk.path("dist")).assert().success();
    let script = format!(
        "! command -v cargo
        python3 -m venv env && env/bin/pip install --quiet --no-index dist/*manylinux_2_17*.whl
        dpkg-deb --extract dist/*.deb deb && dpkg-deb --field dist/*.deb Depends
        ls deb/usr/share/man/man1/joust-run.1.gz deb/usr/share/bash-completion/completions/joust
        for place in env deb/usr; do $place/bin/joust run {root}/examples/short.yaml --out $place/results; done"
    );
    let run = Command::new("bash")
        .args(["-ec", &script])
        .env("PATH", "/usr/bin:/bin")
        .current_dir(desk.path(""))
        .assert()
        .success();
    let printed = String::from_utf8_lossy(&run.get_output().stdout);
    assert_has(&printed, "bubblewrap");
    assert_eq!(printed.matches("Rules sbst2016, on 3 subjects").count(), 2, "{printed}");
}

#[test]
fn each_package_of_cargos_builds_by_itself() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["package", "--workspace", "--locked", "--allow-dirty"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .assert()
        .success();
}
