//! What the gateway adds to a request: the same client, straight to a loopback service and from a tool's sandbox.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/fake_service.rs"]
mod fake_service;

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use fake_service::{FakeService, says};

/// The kind of request, and the median and the 99th percentile in ms.
type Timings = Vec<(String, f64, f64)>;

const PYTHON: &str = "/usr/bin/python3";

fn main() -> Result<()> {
    // A stream of it has 100 events.
    let answer = "test".repeat(100);
    let service = FakeService::start(move |request| says(request, &answer));
    let desk = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let desk = desk.path();
    fs::create_dir(desk.join("tool"))?;
    fs::write(desk.join("tool/client.py"), include_str!("gateway_client.py"))?;
    let subject = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/check/subject.yaml");
    let round = format!(
        "budgets: [600]\nruns: 1\nsubjects: [{subject:?}]\nmodels: {{m: {{url: '{}', model: m}}}}\n\
         tools: [{{path: tool, model: m, command: '{PYTHON} client.py'}}]",
        service.url()
    );
    fs::write(desk.join("round.yaml"), round)?;

    let direct = output(Command::new(PYTHON).arg(desk.join("tool/client.py")).env("OPENAI_BASE_URL", service.url()))?;
    output(
        Command::new(env!("CARGO_BIN_EXE_joust")).args(["generate", "round.yaml", "--out", "out"]).current_dir(desk),
    )?;
    let direct: Timings = serde_json::from_slice(&direct)?;
    let through: Timings = serde_json::from_slice(&fs::read(desk.join("out/trials/tool/Check/600s/1/tool.log"))?)?;
    println!(
        "| Request | Direct | Through the gateway | Added | Added at the 99th percentile |\n|---|--:|--:|--:|--:|"
    );
    for ((kind, median, tail), (_, gateway_median, gateway_tail)) in direct.iter().zip(&through) {
        let (added, added_to_tail) = (gateway_median - median, gateway_tail - tail);
        println!("| {kind} | {median:.2} | {gateway_median:.2} | {added:.2} | {added_to_tail:.2} |");
    }
    Ok(())
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.env("NO_PROXY", "127.0.0.1").output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}
