//! The checks of how a tool behaves.

use std::fs;

use super::causes;
use super::tool_run::{ToolRun, read_start};
use crate::sandbox::EndCause;
use crate::tool::generation::{Generation, GenerationOutcome};
use crate::util::checklist::CheckResult;

const READ_THE_LOG: &str = "read its log below; --trace shows the dialogue, and --shell opens its sandbox";

fn cause(generation: &Generation) -> Option<&EndCause> {
    generation.process.as_ref().map(|end| &end.cause)
}

fn problem<'a>(run: &'a ToolRun) -> &'a str {
    run.generation.problem.as_deref().unwrap_or_default()
}

pub fn starts(run: &ToolRun) -> CheckResult {
    match cause(&run.generation) {
        Some(EndCause::NotStarted(reason)) => {
            let script = read_start(&run.origin.join("runtool"));
            match script.strip_prefix("#!").and_then(|rest| rest.split_whitespace().next()) {
                Some(interpreter) => CheckResult::failed(
                    &format!("runtool needs {interpreter}, a hard-coded path that the sandbox lacks: {reason}"),
                    "name an interpreter under /usr, or mount this one (--mount, and `mounts` in a round)",
                ),
                None => {
                    CheckResult::failed(&format!("runtool could not be started: {reason}"), "build it for this machine")
                }
            }
        }
        // These are how a shell says that it could not run something.
        Some(EndCause::Exited(code @ (126 | 127))) if !run.observed.prepared => {
            run.fails(&format!("runtool exited with code {code}."), READ_THE_LOG)
        }
        _ => CheckResult::passed(""),
    }
}

/// Why `READY` did not come.
fn silent(run: &ToolRun) -> CheckResult {
    if run.observed.unflushed {
        let problem = "READY came only when the tool ended: it was unflushed, or had no line end.";
        CheckResult::failed(
            problem,
            "end each line and flush it, as with print(\"READY\", flush=True) or System.out.flush()",
        )
    } else if let Some(step) = run.observed.silent_at.filter(|_| run.observed.stalled) {
        let problem = format!("The tool waits for input when it is its turn, {step}.");
        CheckResult::failed(
            &problem,
            "read just the lines that were sent (see --trace), then write READY on stdout and flush",
        )
    } else {
        run.fails(problem(run), READ_THE_LOG)
    }
}

pub fn handshake(run: &ToolRun) -> CheckResult {
    match run.observed.prepared {
        false => silent(run),
        true => CheckResult::passed(&format!("READY after {:.1} s", run.generation.preparation_ms as f64 / 1000.0)),
    }
}

pub fn classpath(run: &ToolRun) -> CheckResult {
    match &run.generation.unusable_classpath[..] {
        [] => CheckResult::passed(&format!("{} entr(ies)", run.generation.classpath.len())),
        all @ [first, ..] => {
            let remedy = if first.starts_with('/') {
                causes::path_remedy(first, run.origin)
            } else {
                "name a jar or folder within the tool's folder".into()
            };
            CheckResult::failed(&format!("The sandbox lacks {}.", all.join(", ")), &remedy)
        }
    }
}

pub fn budget(run: &ToolRun, budget: u64) -> CheckResult {
    let seconds = run.generation.generation_ms as f64 / 1000.0;
    let remedy = "stop searching early enough to write the tests and say READY within the budget";
    match run.generation.outcome {
        GenerationOutcome::Ready if seconds <= budget as f64 => {
            CheckResult::passed(&format!("{seconds:.1} s of {budget} s"))
        }
        GenerationOutcome::Ready => {
            let lost = 100.0 * (1.0 - budget as f64 / seconds);
            CheckResult::failed(
                &format!("It took {seconds:.1} s of {budget} s, which costs {lost:.0}% of its points."),
                remedy,
            )
        }
        GenerationOutcome::Killed if !run.observed.stalled => CheckResult::failed(
            &format!("It was killed at {} s, twice the budget, which costs half of its points.", 2 * budget),
            remedy,
        ),
        _ => silent(run),
    }
}

pub fn several_classes(run: &ToolRun, classes: [&str; 2]) -> CheckResult {
    let remedy =
        "repeat for as many classes as the greeting's last line says: read a budget and a class, then say READY";
    let [first, second] = classes.map(|class| {
        let name = class.rsplit('.').next().unwrap_or(class);
        let names_it = |file: &std::path::PathBuf| {
            fs::read(run.output.suite.join(file)).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(name))
        };
        run.sources(&run.output.suite).iter().any(names_it)
    });
    match run.generation.outcome {
        GenerationOutcome::Ready if first && !second => {
            CheckResult::failed(&format!("It said READY, but wrote no test for {}.", classes[1]), remedy)
        }
        GenerationOutcome::Ready => CheckResult::passed(""),
        _ if run.observed.stalled => silent(run),
        _ => run.fails(problem(run), remedy),
    }
}

pub fn processes(run: &ToolRun) -> CheckResult {
    let Some(end) = &run.generation.process else { return CheckResult::Skipped };
    if end.cause == EndCause::Stopped {
        CheckResult::failed("runtool was still running 5 s after its input had ended.", "exit after the last READY")
    } else if end.leftovers.is_empty() {
        CheckResult::passed("")
    } else {
        let remedy =
            "end them, or wait for them, before READY: a contest kills them then, and takes the files as they are";
        CheckResult::failed(&format!("These outlived runtool: {}.", end.leftovers.join(", ")), remedy)
    }
}
