//! How long a tool waits for `joust-test`, and for javac and JUnit alone in the same sandbox.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

const TRIALS: usize = 5;

/// Each line of its log is a time in seconds.
const TOOL: &str = r#"TIMEFORMAT=%R
cp TillTest.java temp/testcases
libraries=$(printf '%s:' .classpath-*)$1
time joust-test &>/dev/null
time joust-test &>/dev/null
mkdir /tmp/classes
time { javac -d /tmp/classes -cp "$libraries" TillTest.java && java -cp "$libraries:/tmp/classes" org.junit.runner.JUnitCore TillTest; } &>/dev/null
"#;

fn main() -> Result<()> {
    let (desk, fixtures) = (
        tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?,
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures"),
    );
    let desk = desk.path();
    fs::create_dir(desk.join("tool"))?;
    fs::write(desk.join("tool/time.sh"), TOOL)?;
    fs::copy(format!("{fixtures}/TillTest.java"), desk.join("tool/TillTest.java"))?;
    let round = format!(
        "budgets: [600]\nruns: {TRIALS}\nsubjects: ['{fixtures}/till.yaml']\n\
         tools: [{{path: tool, libraries: 'junit:junit:4.13.2', command: 'bash -e time.sh {{classpath}}'}}]"
    );
    fs::write(desk.join("round.yaml"), round)?;
    let mut joust = Command::new(env!("CARGO_BIN_EXE_joust"));
    ensure!(joust.args("generate round.yaml --out out --jobs 1".split(' ')).current_dir(desk).status()?.success());

    let mut columns = [const { Vec::<f64>::new() }; 3];
    for run in 1..=TRIALS {
        let log = fs::read_to_string(desk.join(format!("out/trials/tool/Till/600s/{run}/tool.log")))?;
        ensure!(log.lines().count() == columns.len(), "a command has failed: {log}");
        for (column, line) in columns.iter_mut().zip(log.lines()) {
            column.push(line.parse()?);
        }
    }
    let [first, later, stock] = columns.map(|mut times| *times.select_nth_unstable_by(TRIALS / 2, f64::total_cmp).1);
    println!("| Command | Seconds | Ratio |\n|---|--:|--:|");
    for (name, time) in
        [("javac and JUnit", stock), ("`joust-test`, first call", first), ("`joust-test`, later call", later)]
    {
        println!("| {name} | {time:.2} | {:.1} |", time / stock);
    }
    Ok(())
}
