//! The real coding agents, in the sandbox, with a scripted model.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::fake_service::{FakeService, Reply, Seen, error, says};
use crate::publish::holding;
use crate::python::fare_desk;
use crate::scripted_model::{COST, PRICE, Step, takes};
use crate::support::{Desk, FIXTURES, assert_has, score};

/// A test whose last expectation, `right`, is at first `wrong`.
#[derive(Clone)]
struct Work {
    subject: String,
    file: &'static str,
    test: String,
    right: &'static str,
    wrong: &'static str,
    /// What the agent is to see of the source, and of the failure.
    seen: [&'static str; 2],
}

fn java() -> (Desk, Work) {
    let (subject, test) =
        (format!("{FIXTURES}/till.yaml"), std::fs::read_to_string(format!("{FIXTURES}/TillTest.java")).unwrap());
    let seen = ["cents += price", "TillTest#fiftyShipsFree fails"];
    (Desk::new(), Work { subject, file: "TillTest.java", test, right: "Equals(50", wrong: "Equals(51", seen })
}

fn python() -> (Desk, Work) {
    let test = "from shop.fare import fare\ndef test_fares():\n    assert [fare(age) for age in (3, 11, 12, 13)] == [5, 5, 10, 10]\n";
    let (subject, seen) = ("s.yaml".into(), ["def fare(age)", "test_fare.py#test_fares fails"]);
    (fare_desk(), Work { subject, file: "test_fare.py", test: test.into(), right: "10, 10", wrong: "10, 11", seen })
}

/// Reads the class, writes the wrong test, and mends it.
fn next_step(request: &Seen, Work { file, test, right, wrong, .. }: &Work) -> Reply {
    let text = request.body.to_string();
    let Some(source) = Regex::new(r"Its source is (/[\w/-]+\.\w+)").unwrap().captures(&text) else {
        return takes(request, Step::Say("OK"));
    };
    let commands = [
        format!("cat {}", &source[1]),
        format!("cat >temp/testcases/{file} <<'END'\n{}END\njoust-test", test.replace(right, wrong)),
        format!("sed -i 's/{wrong}/{right}/' temp/testcases/{file} && date +%N && joust-test"),
        "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT".into(),
    ];
    let results = [r#""type":"tool_result""#, r#""type":"function_call_output""#, r#""role":"tool""#];
    let Some(command) = commands.get(results.iter().map(|result| text.matches(result).count()).sum::<usize>()) else {
        return takes(request, Step::Say("Done."));
    };
    let shell = ["exec_command", "Bash", "bash"].into_iter().find(|name| text.contains(&format!(r#""name":"{name}""#)));
    let arguments = match shell.unwrap() {
        "exec_command" => json!({"cmd": command, "yield_time_ms": 30_000}),
        _ => json!({"command": command}),
    };
    takes(request, Step::Call(shell.unwrap().into(), arguments))
}

fn round(desk: &Desk, subject: &str, budget: u32, tool: &str, model: &str) {
    let models = format!("models: {{m: {{key_env: MODEL_KEY, price: {PRICE}, {model}}}}}");
    desk.write(
        "round.yaml",
        format!("budgets: [{budget}]\nruns: 1\nsubjects: ['{subject}']\ntools: [{tool}]\n{models}\n"),
    );
}

fn mends_its_test_and_is_replayed(agent: &str, api: &str, model: &str, (desk, work): (Desk, Work)) {
    let script = work.clone();
    let service = FakeService::start(move |request| next_step(request, &script));
    let model = format!("api: {api}, model: {model}, url: '{}'", service.url());
    round(&desk, &work.subject, 300, &format!("{{builtin: {agent}, model: m}}"), &model);
    let board = desk.json("run round.yaml --out out");
    let requests = service.requests();
    let record = desk.record(agent);
    assert_eq!(record["generation"]["warnings"], json!([]), "{}", desk.log(agent));
    let history = requests.iter().map(|request| request.body.to_string()).max_by_key(String::len).unwrap();
    work.seen.iter().chain(&["Branches: "]).for_each(|part| assert_has(&history, part));
    assert_eq!(record["generation"]["outcome"], "ready", "{}", desk.log(agent));
    assert!(score(&board, agent) > 10.0, "{board}");
    let billed = requests.iter().filter(|request| !request.path.ends_with("count_tokens")).count();
    assert_eq!(board["models"][0]["cost"], billed as f64 * COST);

    let files: Value = serde_json::from_str(&desk.read(&format!("{}/checksums.json", desk.trial(agent)))).unwrap();
    assert_eq!(
        (Vec::from_iter(files["suite"].as_object().unwrap().keys()), &files["left"]),
        (vec![&work.file.to_owned()], &json!({}))
    );
    let stored = desk.read(&format!("{}/exchanges.jsonl", desk.trial(agent)));
    assert!(stored.matches("Its source is").count() <= 2, "the history is stored once");
    Command::new("find").arg(desk.path("out")).args(["-size", "+20M"]).assert().stdout("");

    let mut replay = desk.command("generate round.yaml --out again --replay-models out");
    replay.env_remove("MODEL_KEY").assert().success();
    let again: Value =
        serde_json::from_str(&desk.read(&format!("{}/record.json", desk.trial(agent).replace("out/", "again/"))))
            .unwrap();
    let used = &again["generation"]["model"];
    assert_eq!((&used["suite_differs"], &used["unanswered"]), (&json!(false), &json!(0)), "{again}");
    assert!(used["answered_by_order"].as_u64() > Some(0) && service.requests().len() == requests.len(), "{again}");
    desk.joust("report out --out report.html");
    assert_has(&desk.read("report.html"), "---- reasoning\\nLet me think.\\n---- call of ");

    desk.joust("publish out --out package");
    let size = Command::new("du").arg("-sb").arg(desk.path("package")).output().unwrap().stdout;
    assert!(String::from_utf8(size).unwrap().split('\t').next().unwrap().parse::<u64>().unwrap() < 10_000_000);
    assert_eq!(["Let me think", "127.0.0.1"].map(|text| holding(&desk, "package/trials", text)), ["", ""]);
}

#[test]
fn codex_works_in_java() {
    mends_its_test_and_is_replayed("codex", "openai", "gpt-5.5", java());
}

#[test]
fn codex_works_in_python() {
    mends_its_test_and_is_replayed("codex", "openai", "gpt-5.1", python());
}

#[test]
fn claude_code_works_in_both_languages() {
    for work in [java(), python()] {
        mends_its_test_and_is_replayed("claude-code", "anthropic", "claude-sonnet-4-6", work);
    }
}

#[test]
fn mini_swe_agent_works_in_both_languages_and_both_apis() {
    mends_its_test_and_is_replayed("mini-swe-agent", "openai", "real", java());
    mends_its_test_and_is_replayed("mini-swe-agent", "anthropic", "claude-sonnet-4-6", python());
}

#[test]
fn the_guides_round_ranks_two_agents_evosuite_and_the_developers() {
    let test = "package shop; public class OffTest { @org.junit.Test public void off() { org.junit.Assert.assertEquals(900, Discount.apply(1000)); } }\n";
    let work = Work { file: "OffTest.java", test: test.into(), right: "(900", wrong: "(901", ..java().1 };
    let (service, desk) = (FakeService::start(move |request| next_step(request, &work)), crate::projects::market());
    desk.joust("subjects project market/shop --class Discount --jdk 8 --out subjects");
    let (_, rest) = include_str!("../../docs/agents.md").split_once("```yaml\n").unwrap();
    let round = rest.split_once("```").unwrap().0.replace("[8m]\nruns: 3", "[1m]\nruns: 1");
    let round = Regex::new(r"https://\S+").unwrap().replace_all(&round, service.url());
    desk.write("agents.yaml", Regex::new(r"\w+_KEY").unwrap().replace_all(&round, "MODEL_KEY").as_ref());
    desk.joust("doctor agents.yaml");
    let board = desk.json("run agents.yaml --out results");
    for tool in ["claude-code", "codex", "evosuite", "developers"] {
        assert!(score(&board, tool) > 0.0, "{board}");
    }
}

#[test]
fn an_agent_of_the_users_own_is_stopped_in_time_and_one_that_cannot_start_has_no_score() {
    let (service, desk) = (FakeService::start(|request| says(request, "")), Desk::new());
    let with_commands = |run: &str| {
        let agent = format!("{{pip: pyflakes, version: 3.2.0, speaks: chat/completions, run: '{run}'}}");
        let model = format!("model: real, url: '{}'", service.url());
        round(&desk, &format!("{FIXTURES}/till.yaml"), 6, &format!("{{path: own, model: m, agent: {agent}}}"), &model);
    };
    desk.tool("own", "", "");
    with_commands(
        "pyflakes --version; cp TillTest.java temp/testcases; mkdir ~/.cache temp/testcases/__pycache__; trap \"\" TERM; sleep 60",
    );
    assert_eq!(score(&desk.json("run round.yaml --out out"), "own"), 11.0);
    ["3.2.0", "stopped at its deadline"].iter().for_each(|part| assert_has(&desk.log("own"), part));
    assert!(
        ["suite/__pycache__", "left/.cache"]
            .iter()
            .all(|it| !desk.path(&format!("{}/{it}", desk.trial("own"))).exists())
    );

    with_commands("no-such-program");
    assert_has(&desk.fails(3, "run round.yaml --out failed"), "failed before its first request");
    assert_has(&desk.fails(2, "run round.yaml --out bare --no-sandbox"), "needs the sandbox");
}

#[test]
fn an_agent_that_cannot_use_its_model_is_refused_before_any_budget_is_spent() {
    let only_chat =
        |request: &Seen| if request.path.ends_with("responses") { error(404, "no") } else { says(request, "") };
    let (service, desk) = (FakeService::start(only_chat), Desk::new());
    for (tool, message) in [
        ("{builtin: claude-code, model: m}", "tools[0].model: this agent needs a model with `api: anthropic`"),
        ("{builtin: codex, model: m}", "at /responses, which the agent needs"),
        ("{builtin: codex, model: m, version: latest}", "is not one release"),
        ("{builtin: mini-swe-agent, model: m, version: 0.0.0}", "mini-swe-agent==0.0.0 cannot be fetched"),
        ("{builtin: codex}", "codex needs a model"),
        ("{builtin: llm, model: m, version: 1.2}", "only an agent has one"),
        ("{builtin: codex, model: m, prompt: gone.md}", "gone.md: cannot be read"),
    ] {
        round(&desk, &format!("{FIXTURES}/till.yaml"), 60, tool, &format!("model: real, url: '{}'", service.url()));
        assert_has(&desk.fails(2, "run round.yaml --out out"), message);
    }
    assert!(!desk.path("out").exists() && service.requests().is_empty());
}
