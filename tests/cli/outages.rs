//! A failure of a model's service is never a tool's result.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;

use crate::fake_service::{FakeService, Reply, chunk, error, says};
use crate::support::{Desk, KEY, assert_has, score};

#[test]
fn a_wrong_key_or_model_is_found_before_any_budget_is_spent() {
    let service = FakeService::start(|request| match (request.key == KEY, request.body["model"] == "real") {
        (false, _) => error(401, &format!("Incorrect API key provided: {}", request.key)),
        (_, false) => error(404, "no such model"),
        _ => says(request, ""),
    });
    let desk = Desk::new();
    desk.model_tool("t", "win").model_round(30, &["t"], &service.url(), "");
    let with_key =
        |key| desk.command("run round.yaml --out out").env("MODEL_KEY", key).assert().code(2).get_output().clone();
    let said = String::from_utf8(with_key("sk-a-wrong-key-0123456789").stderr).unwrap();
    assert_has(&said, "check the key in MODEL_KEY");
    assert!(!said.contains("wrong-key"), "{said}");
    assert_has(&String::from_utf8(with_key("").stderr).unwrap(), "MODEL_KEY is not set");

    let round = desk.read("round.yaml");
    for (right, wrong, message) in [
        ("model: real", "model: unreal", "check that it has the model \"unreal\""),
        ("model: real", "model: real, embedding_model: typo", "check that it has the model \"typo\""),
        ("model: m}", "model: n}", "tools[0].model: there is no model n under `models`; choose from m"),
        ("MODEL_KEY", KEY, "write the name of an environment variable"),
    ] {
        desk.write("round.yaml", round.replace(right, wrong));
        let said = desk.fails(2, "run round.yaml --out out");
        assert_has(&said, message);
        assert!(!said.contains(KEY), "{said}");
    }
    assert!(!desk.path("out").exists());
}

/// The tool's first request is answered, and its second meets `failure` until the service is mended.
fn leaves_the_trial_unfinished(how: &str, failure: fn() -> Reply, cause: &str) {
    let is_mended = Arc::new(AtomicBool::new(false));
    let mended = is_mended.clone();
    let service = FakeService::start(move |request| {
        if request.last_message() == "second" && !mended.load(Relaxed) { failure() } else { says(request, "hello") }
    });
    let desk = Desk::new();
    desk.model_tool("t", &format!("ask first; ask second {how}; win")).tool("plain", "", "win");
    desk.model_round(60, &["t", "plain"], &service.url(), "");
    let round = desk.read("round.yaml").replace("plain, model: m", "plain").replace("key_env", "timeout: 1s, key_env");
    desk.write("round.yaml", round);

    assert_has(&desk.fails(3, "run round.yaml --out out"), cause);
    let status = desk.json("status out");
    assert_eq!(status["done"], 1, "{status}");
    assert_has(status["failed"][0]["reason"].as_str().unwrap(), cause);
    let spent = status["spending"]["cost"].as_f64().unwrap();
    assert!(spent >= 20.0 && !desk.path("out/trials/t/Till/60s/1").exists(), "{status}");

    is_mended.store(true, Relaxed);
    let board = desk.json("run round.yaml --out out");
    assert_eq!((score(&board, "t"), &board["models"][0]["cost"]), (11.0, &json!(40.0)));
    assert_eq!(desk.json("status out")["spending"]["cost"], spent + 40.0);
    desk.joust("verify out --sample 0");
}

#[test]
fn a_service_that_refuses() {
    leaves_the_trial_unfinished("", || error(429, "slow down"), "answered 429");
}

#[test]
fn a_service_that_stalls() {
    leaves_the_trial_unfinished("", || Reply::Silence, "was silent for 1 s");
}

#[test]
fn a_service_that_cuts_a_stream_short() {
    let cut = || Reply::CutStream(vec![chunk(json!({"content": "hel"}), None)]);
    leaves_the_trial_unfinished("stream", cut, "cut a stream short");
}

#[test]
fn a_service_that_only_keeps_a_stream_alive() {
    let stalled = || Reply::StalledStream(vec![chunk(json!({"role": "assistant"}), None)]);
    leaves_the_trial_unfinished("stream", stalled, "was silent for 1 s");
}

#[test]
fn a_service_that_sends_nonsense() {
    leaves_the_trial_unfinished("", || Reply::Body(200, "<html>".into()), "sent a malformed reply");
}

#[test]
fn a_service_that_sends_too_much() {
    leaves_the_trial_unfinished("", || Reply::Body(200, " ".repeat(33 << 20)), "sent a reply of over 32 MiB");
}

#[test]
fn a_failure_that_passes_is_retried_and_the_wait_counts_against_the_budget() {
    let tries = AtomicU32::new(0);
    let service = FakeService::start(move |request| {
        if !request.is_probe() && tries.fetch_add(1, Relaxed) < 2 { error(503, "busy") } else { says(request, "hello") }
    });
    let desk = Desk::new();
    desk.model_tool("t", "ask hi && win").model_round(60, &["t"], &service.url(), "");
    desk.command("run round.yaml --out out").env_remove("JOUST_PAUSE_DIVISOR").assert().success();
    assert_eq!(score(&desk.json("score out"), "t"), 11.0);
    let generation = &desk.record("t")["generation"];
    let [requests, retries, waited] =
        ["requests", "retries", "wait_ms"].map(|it| generation["model"][it].as_u64().unwrap());
    assert_eq!((requests, retries), (1, 2));
    assert!((1500..=generation["generation_ms"].as_u64().unwrap()).contains(&waited), "{generation}");
}

#[test]
fn a_retry_that_comes_too_late_for_the_tool_voids_the_trial() {
    let (desk, tries) = (Desk::new(), AtomicU32::new(0));
    let service = FakeService::start(move |request| {
        if request.is_probe() {
            return says(request, "");
        }
        if tries.fetch_add(1, Relaxed) == 0 {
            return error(429, "slow down");
        }
        thread::sleep(Duration::from_secs(6));
        says(request, "late")
    });
    desk.model_tool("t", "timeout 4 /usr/bin/python3 ask.py hi").model_round(60, &["t"], &service.url(), "");
    assert_has(&desk.fails(3, "generate round.yaml --out out"), "answer to a retry came too late for the tool");
}

#[test]
fn a_rejection_is_the_tools_only_while_the_service_still_answers_a_probe() {
    let is_empty = AtomicBool::new(false);
    let service = FakeService::start(move |request| {
        is_empty.fetch_or(request.last_message() == "last", Relaxed);
        if is_empty.load(Relaxed) {
            return error(400, "Your credit balance is too low");
        }
        match request.last_message() {
            "long" => Reply::Stream(vec![json!({"error": {"code": 400, "message": "too long"}}).to_string()]),
            _ => says(request, ""),
        }
    });
    let desk = Desk::new();
    desk.model_tool("t", "ask long stream; win").model_round(60, &["t"], &service.url(), "");
    let board = desk.json("run round.yaml --out out");
    assert_has(&desk.log("t"), "too long");
    assert_has(&board["warnings"].to_string(), "1 request was rejected");
    assert_eq!((score(&board, "t"), &board["models"][0]["input_tokens"]), (11.0, &json!(0)));
    desk.model_tool("t", "ask last; win");
    assert_has(&desk.fails(3, "run round.yaml --out later"), "Your credit balance is too low");
    assert_eq!(desk.json("status later")["generated"], 0);
}
