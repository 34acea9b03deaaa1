//! The `joust` binary.

fn main() -> std::process::ExitCode {
    joust::cli::main()
}
