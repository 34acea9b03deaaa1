//! Headless Firefox, driven over its Marionette port on the loopback interface.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Browser;
use crate::support::eventually;

/// A free port, and no way to another host.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
"#;

pub struct Firefox {
    process: Child,
    connection: BufReader<TcpStream>,
    _profile: TempDir,
}

impl Firefox {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let process = Command::new(std::env::var("FIREFOX").unwrap_or("firefox-esr".into()))
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(profile.path())
            .env("HOME", profile.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("install Firefox, or name it in FIREFOX");
        let port = || fs::read_to_string(profile.path().join("MarionetteActivePort")).ok()?.trim().parse::<u16>().ok();
        eventually("Firefox listens", || port().is_some());
        let connection = BufReader::new(TcpStream::connect(("127.0.0.1", port().unwrap())).unwrap());
        let mut browser = Self { process, connection, _profile: profile };
        browser.receive();
        browser.call("WebDriver:NewSession", json!({}));
        browser
    }

    /// A message is its length, a colon, and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        assert!(length.pop().is_some(), "Firefox has ended");
        let mut bytes = vec![0; String::from_utf8(length).unwrap().parse().unwrap()];
        self.connection.read_exact(&mut bytes).unwrap();
        serde_json::from_slice(&bytes).unwrap()
    }

    fn call(&mut self, command: &str, parameters: Value) -> Value {
        let request = json!([0, 1, command, parameters]).to_string();
        self.connection.get_mut().write_all(format!("{}:{request}", request.len()).as_bytes()).unwrap();
        let mut answer = self.receive();
        assert!(answer[2].is_null(), "{request}: {answer}");
        answer[3]["value"].take()
    }
}

impl Browser for Firefox {
    fn navigate(&mut self, url: &str) {
        self.call("WebDriver:Navigate", json!({"url": url}));
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        self.call("WebDriver:ExecuteScript", json!({"script": format!("return ({expression})"), "args": []}))
    }

    /// Its window is never narrower than about 500 pixels.
    fn resize(&mut self, width: u32) {
        self.call("WebDriver:SetWindowRect", json!({"width": width, "height": 900}));
    }

    fn tab(&mut self, is_backwards: bool) {
        let keys = ["\u{e008}", "\u{e004}"].into_iter().skip(usize::from(!is_backwards));
        let steps = keys.clone().map(|key| ("keyDown", key)).chain(keys.rev().map(|key| ("keyUp", key)));
        let actions = Vec::from_iter(steps.map(|(kind, key)| json!({"type": kind, "value": key})));
        self.call("WebDriver:PerformActions", json!({"actions": [{"type": "key", "id": "keys", "actions": actions}]}));
    }

    fn print(&mut self) -> Value {
        self.call("WebDriver:Print", json!({"page": {"width": 21.0, "height": 29.7}, "shrinkToFit": false}))
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
