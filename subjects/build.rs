//! The crate embeds the catalogue's triggers, which Cargo would not otherwise watch.

fn main() {
    println!("cargo::rerun-if-changed=catalogue/triggers");
    println!("cargo::rerun-if-changed=catalogue/python");
}
