//! Anthropic's API, refusals, true costs, and services that differ from OpenAI's.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::fake_service::{FakeService, Reply, Seen, error, says};
use crate::scripted_model::{COST, PRICE, Step, takes};
use crate::support::{Desk, FIXTURES, KEY, assert_has, score};

const PLAIN_PRICE: &str = "{input: 1000000, output: 2000000}";

fn edit_round(desk: &Desk, old: &str, new: &str) {
    desk.write("round.yaml", desk.read("round.yaml").replace(old, new));
}

#[test]
fn anthropics_sdk_works_and_its_cache_is_priced() {
    let service = FakeService::start(|request| match request.body["tools"][0]["name"].as_str() {
        Some(name) => takes(request, Step::Call(name.into(), json!({"line": 7}))),
        None => takes(request, Step::Say("Grüße")),
    });
    let desk = Desk::new();
    desk.tool("sdk", "", "PYTHONPATH=lib /usr/bin/python3 tool.py >&2; win");
    desk.write("sdk/tool.py", std::fs::read(format!("{FIXTURES}/anthropic_tool.py")).unwrap());
    let mut pip = Command::new("/usr/bin/python3");
    pip.args("-m pip install --quiet --no-compile anthropic==2.25.0 --target".split(' '))
        .arg(desk.path("sdk/lib"))
        .assert()
        .success();
    desk.model_round(120, &["sdk"], &service.url(), "");
    edit_round(&desk, "model: real", "api: anthropic, model: real");

    let board = desk.json("run round.yaml --out out");
    assert_has(
        &desk.log("sdk"),
        "models: ['real']\nplain: Let me think. Grüße 60\ncall: coverage {'line': 7}\ncount: 77\nrefused: joust: `tools[0].type` may",
    );
    let requests = service.requests();
    assert!(requests.iter().all(|request| request.key == KEY && request.body["model"] == "real"));
    assert_eq!(Vec::from_iter(requests.iter().map(|request| request.beta.as_str())), ["some-beta", "", ""]);
    let used = &desk.record("sdk")["generation"]["model"];
    let counts = ["input", "cached", "cache_write", "output", "reasoning"]
        .map(|kind| used[format!("{kind}_tokens")].as_u64().unwrap());
    assert_eq!((counts, &used["refused"]), ([200, 120, 60, 20, 8], &json!(1)));
    assert_has(&board["warnings"].to_string(), "priced as ordinary input");

    edit_round(&desk, PLAIN_PRICE, PRICE);
    let board = desk.json("run round.yaml --out out");
    assert_eq!([&board["models"][0]["cost"], &desk.json("status out")["spending"]["cost"]], [&json!(2.0 * COST); 2]);
    assert!(!board["warnings"].to_string().contains("priced as"), "{board}");
    desk.joust("export out --out tables");
    assert_has(&desk.read("tables/trials.csv"), ",120,60,8,1");
}

#[test]
fn a_trial_whose_requests_are_all_refused_is_no_ordinary_zero_and_a_round_can_allow_the_field() {
    let (service, desk) = (FakeService::start(|request| says(request, "hello")), Desk::new());
    desk.model_tool("t", "sed -i 's/\"stream\":/\"provider\": {}, &/' ask.py; ask hi && win").model_round(
        30,
        &["t"],
        &service.url(),
        "",
    );
    let said = desk.joust("run round.yaml --out out");
    assert_has(&said, "REFUSED: 1 trial of t had every request refused by the gateway");
    let exchange: Value = serde_json::from_str(&desk.read(&format!("{}/exchanges.jsonl", desk.trial("t")))).unwrap();
    assert_eq!((&exchange["refused"], &exchange["request"]["provider"]), (&json!(true), &json!({})));
    assert_has(exchange["body"].as_str().unwrap(), "list `provider` in the model's `allow`");
    desk.joust("export out --out tables");
    assert_has(&desk.read("tables/trials.csv"), ",refused,0,");
    assert!(service.requests().is_empty());

    edit_round(&desk, "model: real", "allow: provider, model: real");
    assert_eq!(score(&desk.json("run round.yaml --out out --update"), "t"), 11.0);
}

#[test]
fn a_services_own_cost_counts_and_what_it_has_cut_gets_a_warning() {
    let service = FakeService::start(|_| {
        let usage = json!({"prompt_tokens": 2048, "completion_tokens": 1, "cost": 0.25});
        Reply::Body(200, json!({"choices": [{"finish_reason": "length"}], "usage": usage}).to_string())
    });
    let desk = Desk::new();
    desk.model_tool("t", "seq 9000 | ask -; ask short").model_round(30, &["t"], &service.url(), "");
    let board = desk.json("run round.yaml --out out");
    assert_eq!([&board["models"][0]["cost"], &desk.json("status out")["spending"]["cost"]], [&json!(0.5); 2]);
    for warning in ["1 request seems to have been cut", "2 answers ran out of tokens"] {
        assert_has(&board["warnings"].to_string(), warning);
    }
}

#[test]
fn the_built_in_llm_asks_in_the_form_that_its_model_takes() {
    type IsTaken = fn(&Seen) -> bool;
    let forms: [(&str, IsTaken); 3] = [
        ("openai", |request| request.path.ends_with("completions") && request.body["max_tokens"].is_null()),
        ("openai", |request| request.path.ends_with("responses")),
        ("anthropic", |request| request.path.ends_with("messages") && request.body["max_tokens"].is_u64()),
    ];
    let answer = "```python\nfrom shop.fare import fare\ndef test_it():\n    assert fare(3) == 5\n```";
    for (api, is_taken) in forms {
        let reply =
            move |request: &Seen| if is_taken(request) { takes(request, Step::Say(answer)) } else { error(400, "no") };
        let (service, desk) = (FakeService::start(reply), crate::python::fare_desk());
        let tools = "tools: [{builtin: llm, model: m, env: {JOUST_MAX_TOKENS: '500'}}]";
        let models = format!("models: {{m: {{api: {api}, url: '{}', model: real}}}}", service.url());
        desk.write("round.yaml", format!("budgets: [60]\nruns: 1\nsubjects: [s.yaml]\n{tools}\n{models}"));
        desk.joust("generate round.yaml --out first");
        desk.joust("generate round.yaml --out out --replay-models first");
        assert_has(&desk.log("llm"), "answer 1: 1 test(s) pass");
        assert_eq!(
            (service.requests().len(), &desk.record("llm")["generation"]["model"]["answered_by_order"]),
            (1, &json!(0))
        );
    }
}
