//! Tools with a model: the gateway, the key, the meter and replay.

use std::net::TcpListener;
use std::process::Command;
use std::sync::Barrier;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::browser::{Browser, Chromium};
use crate::fake_service::{FakeService, Reply, error, says};
use crate::report_page::MISPLACED_LABELS;
use crate::support::{Desk, FIXTURES, KEY, assert_has, items, score};

#[test]
fn openais_sdk_works_from_a_virtualenv_and_is_metered_up_to_the_limit() {
    let together = Barrier::new(50);
    let service = FakeService::start(move |request| match request.last_message() {
        "together" => {
            together.wait();
            says(request, "")
        }
        "costly" => {
            let usage = json!({"prompt_tokens": 100_000, "completion_tokens": 0});
            Reply::Body(200, json!({"choices": [], "usage": usage}).to_string())
        }
        _ => says(request, "Grüße, world"),
    });
    let desk = Desk::new();
    desk.tool("sdk", "", "venv/bin/python sdk_tool.py >&2; win");
    desk.write("sdk/sdk_tool.py", std::fs::read(format!("{FIXTURES}/sdk_tool.py")).unwrap());
    Command::new("/usr/bin/python3").args(["-m", "venv"]).arg(desk.path("sdk/venv")).assert().success();
    Command::new(desk.path("sdk/venv/bin/pip")).args(["install", "--quiet", "openai==3.76.1"]).assert().success();
    desk.model_round(120, &["sdk"], &service.url(), "limits: {tokens: 100000}");

    let board = desk.json("run round.yaml --out out");
    assert_has(
        &desk.log("sdk"),
        "models: ['real']\nplain: Grüße, world\nstreamed: Grüße, world\ncall: coverage {\"line\": 7}\n\
         response: Grüße, world\nembedding: [0.5, 0.25]\nat once: 50\nrefused: token_limit_reached\n",
    );
    assert_eq!(service.requests().len(), 56);
    assert!(service.requests().iter().all(|request| request.key == KEY && request.body["model"] == "real"));
    let used = &desk.record("sdk")["generation"]["model"];
    let counts = ["requests", "refused", "input_tokens", "output_tokens"].map(|field| used[field].as_u64().unwrap());
    assert_eq!(counts, [56, 1, 100_550, 270]);
    assert_eq!((&used["limit_reached"], &used["cost"]), (&json!(true), &json!(101_090.0)));
    assert_eq!((score(&board, "sdk"), &board["models"][0]["cost"]), (11.0, &used["cost"]));
}

#[test]
fn the_key_is_nowhere_even_if_the_service_echoes_it_and_another_key_makes_nothing_stale() {
    let service = FakeService::start(|request| match request.last_message() {
        "rejected" => error(400, &format!("no such prompt for {}", request.key)),
        _ => says(request, &format!("your key is {}.", request.key)),
    });
    let desk = Desk::new();
    let snoop = "env >&2; cat /proc/*/environ /proc/*/cmdline >&2";
    desk.model_tool("t", &format!("ask plain; ask streamed stream; ask rejected; {snoop}; win"));
    desk.model_round(30, &["t"], &service.url(), "");
    let output = desk.command("--verbose run round.yaml --out out").assert().success().get_output().clone();
    desk.joust("report out --out report.html");
    desk.write("said", [output.stdout, output.stderr].concat());

    assert_has(&desk.log("t"), &format!("your key is {}.", "*".repeat(KEY.len())));
    assert_has(&desk.read("said"), "2 answers held the key");
    let conversation = desk.read("report.html");
    assert_eq!(conversation.matches("assistant\\nyour key is ***").count(), 2, "the stream had the key in pieces");
    Command::new("grep").args(["-rlF", &KEY[3..]]).arg(desk.path("")).assert().code(1);

    desk.command("run round.yaml --out out").env("MODEL_KEY", "sk-another-key-altogether").assert().success();
    desk.command("run round.yaml --out out").env_remove("MODEL_KEY").assert().success();
    assert_eq!(service.requests().len(), 3);
}

#[test]
fn a_key_among_a_tools_files_is_refused_and_one_in_its_env_gets_a_warning() {
    let (service, desk) = (FakeService::start(|request| says(request, "")), Desk::new());
    desk.model_tool("t", "win").write("t/settings.ini", format!("OPENAI_API_KEY={KEY}\n"));
    desk.model_round(30, &["t"], &service.url(), "");
    assert_has(&desk.fails(2, "run round.yaml --out out"), "settings.ini of t holds the key that is in MODEL_KEY");
    desk.write("round.yaml", desk.read("round.yaml").replace("model: m}", "env: {TOKEN: hf_0123456789abcdefgh}}"));
    assert_has(&desk.fails(0, "run round.yaml --dry-run"), "the value of TOKEN in `env` looks like a key");
    assert!(!desk.path("out").exists());
}

#[test]
fn a_tool_reaches_only_its_gateway_and_its_tests_not_even_that() {
    let service = FakeService::start(|request| says(request, "hello"));
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    other.set_nonblocking(true).unwrap();
    let ports = [other.local_addr().unwrap().port(), service.port];
    let knock = |port| format!("(: </dev/tcp/127.0.0.1/{port}) 2>/dev/null || echo shut >&2; ");
    let desk = Desk::new();
    let write_test = r#"port=${OPENAI_BASE_URL##*:}; sed "s/PORT/${port%/v1}/" Call.java >temp/testcases/Call.java"#;
    desk.model_tool(
        "t",
        &format!("{}ask hi; ask hi /files; ask hi /../admin; {write_test}", ports.map(knock).concat()),
    );
    desk.write(
        "t/Call.java",
        r#"public class Call { @org.junit.Test(expected = java.net.ConnectException.class) public void t() throws Exception {
            org.junit.Assert.assertNull(System.getenv("OPENAI_BASE_URL")); new java.net.Socket("127.0.0.1", PORT); } }"#,
    );
    desk.model_round(30, &["t"], &service.url(), "").joust("run round.yaml --out out");

    let log = desk.log("t");
    assert_eq!(["shut\n", "\n200 {", "unknown_path"].map(|part| log.matches(part).count()), [2, 1, 2], "{log}");
    assert!(other.accept().is_err());
    assert_eq!(service.requests().len(), 1);
    let tests = &desk.record("t")["assessment"]["tests"];
    assert_eq!((&tests["total"], &tests["uncompilable_classes"], &tests["broken"]), (&json!(1), &json!(0), &json!(0)));
}

#[test]
fn a_bad_request_harms_nothing_else_and_missing_usage_is_never_zero() {
    let service = FakeService::start(|request| match request.last_message() {
        "uncounted" => Reply::Body(200, json!({"choices": []}).to_string()),
        _ => says(request, "hello"),
    });
    let desk = Desk::new();
    desk.model_tool("t", "ask malformed; head -c 17M /dev/zero | tr '\\0' a | ask -; ask counted; ask uncounted; win");
    desk.model_round(30, &["t"], &service.url(), "");
    let board = desk.json("run round.yaml --out out");

    let log = desk.log("t");
    assert_has(&log, "the request is not a JSON object");
    assert_has(&log, "a request may have 16 MiB");
    let used = &desk.record("t")["generation"]["model"];
    assert_eq!([&used["input_tokens"], &used["cost"], &board["models"][0]["input_tokens"]], [&Value::Null; 3]);
    assert_eq!((&used["at_least"]["input_tokens"], score(&board, "t")), (&json!(10), 11.0));
    assert_has(&board["warnings"].to_string(), "came without usage");
    assert_has(&desk.joust("score out"), "unknown");
}

#[test]
fn a_command_line_gets_placeholders_and_the_proxy_variables_apply() {
    let (proxy, desk) = (FakeService::start(|request| says(request, "hello")), Desk::new());
    desk.model_tool("t", "").model_round(30, &["t"], "http://model.invalid/v1", "");
    let line =
        "command: 'env -i OPENAI_BASE_URL={model_url} OPENAI_API_KEY={model_key} /usr/bin/python3 ask.py {model}'";
    desk.write("round.yaml", desk.read("round.yaml").replace("path: t,", &format!("path: t, {line},")));
    let mut run = desk.command("generate round.yaml --out out");
    run.env("HTTP_PROXY", format!("http://127.0.0.1:{}", proxy.port)).assert().success();
    let [request] = &proxy.requests()[..] else { panic!("{}", desk.log("t")) };
    assert_eq!((&*request.path, request.last_message()), ("http://model.invalid/v1/chat/completions", "real"));
}

#[test]
fn a_round_stops_at_its_cap_and_goes_on_when_that_is_raised() {
    let (service, desk) = (FakeService::start(|request| says(request, "hello")), Desk::new());
    desk.model_tool("t", "ask hi");
    let round = |cap: u32| {
        desk.model_round(30, &["t"], &service.url(), &format!("limits: {{tokens: 100}}\nmax_cost: {cap}"));
        desk.write("round.yaml", desk.read("round.yaml").replace("runs: 1", "runs: 4"));
    };
    round(30);
    assert_has(&desk.joust("run round.yaml --dry-run"), "up to 400 tokens, at a greatest cost of 800.00");
    assert_has(&desk.fails(3, "generate round.yaml --out out --jobs 1"), "has spent its `max_cost` of 30");
    assert_has(&desk.joust("status out"), "They cost 40.00. The round stops at 30.");
    std::fs::rename(desk.path("out/spending"), desk.path("spending")).unwrap();
    assert_has(&desk.fails(3, "generate round.yaml --out out --jobs 1"), "has spent its `max_cost` of 30");
    let verified = desk.command("verify out --sample 0").assert().code(1);
    assert_has(&String::from_utf8_lossy(&verified.get_output().stdout), "lacks answers that the records of trials/t/");
    std::fs::rename(desk.path("spending"), desk.path("out/spending")).unwrap();
    round(1000);
    desk.joust("generate round.yaml --out out --shard 1/2");
    desk.joust("generate round.yaml --out out --shard 2/2");
    assert_eq!((service.requests().len(), &desk.json("status out")["spending"]["cost"]), (4, &json!(80.0)));
}

#[test]
fn a_replay_needs_no_service_or_key_and_names_what_it_cannot_answer() {
    let service = FakeService::start(|request| says(request, &format!("<b>{}</b>", fastrand::u64(..))));
    let desk = Desk::new();
    let asks = "{ ask a; ask b stream; ask a; } 2>temp/testcases/answers.txt; win";
    desk.model_tool("t", asks).model_round(30, &["t"], &service.url(), "").joust("run round.yaml --out first");
    let replay = |out: &str| {
        let mut command = desk.command(&format!("run round.yaml --out {out} --replay-models first"));
        command.env_remove("MODEL_KEY").assert()
    };
    assert_has(&String::from_utf8_lossy(&replay("out").success().get_output().stdout), "REPLAYED: 1 trial got");
    let (trial, earlier) = (desk.trial("t"), desk.trial("t").replace("out/", "first/"));
    assert_eq!(desk.read(&format!("{trial}/suite/answers.txt")), desk.read(&format!("{earlier}/suite/answers.txt")));
    assert_eq!((service.requests().len(), &desk.record("t")["generation"]["model"]["input_tokens"]), (3, &json!(30)));

    assert_eq!(desk.record("t")["generation"]["model"]["suite_differs"], false);

    desk.joust("report out --out report.html");
    let mut page = Chromium::start();
    page.open(&desk.path("report.html"), "");
    assert_eq!(page.strings(MISPLACED_LABELS), [""; 0]);
    assert_has(&page.texts("svg").concat(), "Score against cost for a trial");
    page.click("#trial-list a");
    page.until("!document.getElementById('trial').hidden");
    assert_has(&page.texts("#trial pre").concat(), "---- user\nb\n---- assistant\n<b>");
    assert_eq!((page.texts("#trial b").len(), &page.complaints), (0, &Vec::new()));

    desk.model_tool("t", "ask a; ask new; ask more; win");
    let output = replay("changed").success().get_output().clone();
    assert_has(&String::from_utf8_lossy(&output.stderr), "1 request had no answer in the replayed folder");
    let board = String::from_utf8(output.stdout).unwrap();
    assert!(
        board.starts_with("The replay has failed: 1 suite differs from the first time. So there is no winner."),
        "{board}"
    );
    let record = desk.read(&format!("{}/record.json", trial.replace("out/", "changed/")));
    assert_has(&record, r#"request 3 has no answer in the replayed folder: \"more\""#);
    assert_has(&record, r#""answered_by_order": 1"#);

    let exchanges = format!("{earlier}/exchanges.jsonl");
    desk.write(&exchanges, desk.read(&exchanges).replace("<b>", "<i>"));
    assert_has(&desk.command("verify first --sample 0").assert().code(1).to_string(), "exchanges.jsonl");
    assert_has(&String::from_utf8_lossy(&replay("forged").code(3).get_output().stderr), "is not as joust wrote it");
}

#[test]
fn check_and_doctor_try_the_model() {
    let service = FakeService::start(|request| if request.key == KEY { says(request, "") } else { error(401, "who?") });
    let desk = Desk::new();
    desk.model_tool("asks", "ask hi; win").model_tool("mute", "win").model_round(30, &["asks"], &service.url(), "");
    let model_item = |arguments: &str| {
        let report: Value = serde_json::from_slice(&desk.command(arguments).output().unwrap().stdout).unwrap();
        items(&report["checks"]).iter().find(|item| item["id"] == "model").unwrap().to_string()
    };
    let check = |tool, more| {
        model_item(&format!("check {tool} --json -s TILL --model real --model-url {}{more}", service.url()))
    };
    assert_has(&check("asks", " --key-env MODEL_KEY"), "1 request(s), 10 tokens in and 5 out");
    assert_has(&check("mute", " --key-env MODEL_KEY"), "It sent no request");
    assert_has(&check("asks", ""), "answered 401");
    assert_has(&model_item("doctor round.yaml --json"), "m answers at");
    desk.write("round.yaml", desk.read("round.yaml").replace("MODEL_KEY", "UNSET_KEY"));
    assert_has(&model_item("doctor round.yaml --json"), "UNSET_KEY is not set");
}
