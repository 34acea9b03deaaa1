//! The binary embeds the Java sources, which Cargo would not otherwise watch.

fn main() {
    println!("cargo::rerun-if-changed=jvm");
    println!("cargo::rerun-if-changed=examples/check");
}
