//! The key of a service: where it comes from, and how it is kept out of everything that is shown or stored.

use std::str::FromStr;
use std::{env, fmt};

use serde::Serialize;
use serde_json::Value;

use crate::util::secrets::looks_like_key;

/// A shorter key, such as a local server's `none`, is also an ordinary word. It is hidden only in error messages.
const SHORTEST_SECRET: usize = 8;
/// An error message may quote a part of the key. Any part of this length is hidden.
const QUOTED_PART: usize = 12;

/// The name of the environment variable that holds a key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct KeyVariable(String);

subjects::deserialize_by_parsing!(KeyVariable);

impl KeyVariable {
    /// The error says what to do.
    pub fn read(&self) -> Result<ApiKey, String> {
        let name = &self.0;
        match env::var(name).unwrap_or_default().trim() {
            "" => Err(format!("the environment variable {name} is not set, or is empty; export {name}=YOUR_KEY")),
            key if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(ApiKey(key.to_owned())),
            _ => Err(format!("{name} holds a space or a character that no key has; copy the key again")),
        }
    }
}

impl FromStr for KeyVariable {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = text.starts_with(|c: char| !c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        // The error does not repeat the text, which may well be the key itself.
        (is_name && !looks_like_key("", text))
            .then(|| Self(text.to_owned()))
            .ok_or("write the name of an environment variable, as in MY_KEY: not the key itself, and without a $")
    }
}

impl fmt::Display for KeyVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// It has no `Debug`, `Display` or `Serialize` on purpose. The default stands for no key.
#[derive(Clone, Default)]
pub struct ApiKey(pub(super) String);

impl ApiKey {
    fn is_secret(&self) -> bool {
        self.0.len() >= SHORTEST_SECRET
    }

    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.is_secret() && memchr::memmem::find(bytes, self.0.as_bytes()).is_some()
    }

    /// Replaces the key by as many asterisks.
    pub(super) fn hide(&self, text: &str) -> String {
        if self.is_secret() { text.replace(&self.0, &"*".repeat(self.0.len())) } else { text.to_owned() }
    }

    /// Hides the key in a service's answer.
    pub(super) fn hide_in_answer(&self, body: &str) -> String {
        hide_in_json(body, &|text| self.hide(text))
    }

    /// Also hides a short key, and the parts of a long one.
    pub(super) fn hide_in_error(&self, body: &str) -> String {
        let length = self.0.len().min(QUOTED_PART);
        let hide_parts = |text: &str| {
            let mut bytes = text.as_bytes().to_vec();
            for part in self.0.as_bytes().windows(length.max(1)) {
                for start in memchr::memmem::find_iter(text.as_bytes(), part) {
                    bytes[start..start + length].fill(b'*');
                }
            }
            String::from_utf8_lossy(&bytes).into_owned()
        };
        hide_in_json(body, &hide_parts)
    }

    /// Whether the text ends with the start of the key, so that what follows may complete it.
    pub(super) fn may_continue(&self, text: &str) -> bool {
        self.is_secret() && (1..self.0.len()).any(|length| text.ends_with(&self.0[..length]))
    }
}

/// JSON can spell the key with escapes, so its strings are searched too. A body without the key stays as it is.
fn hide_in_json(body: &str, hide: &dyn Fn(&str) -> String) -> String {
    if !body.contains('\\') {
        return hide(body);
    }
    let Ok(mut value) = serde_json::from_str::<Value>(body) else { return hide(body) };
    let mut changed = false;
    for text in strings(&mut value) {
        let hidden = hide(text);
        changed |= hidden != *text;
        *text = hidden;
    }
    if changed { hide(&value.to_string()) } else { hide(body) }
}

fn strings(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(strings).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_hidden_however_json_spells_it() {
        let key = ApiKey("sk-a/bcdef".into());
        assert_eq!(key.hide_in_answer(r#"{"a": ["x sk\u002da\/bcdef"]}"#), r#"{"a":["x **********"]}"#);
        assert_eq!(key.hide_in_answer("<p>sk-a/bcdef</p>"), "<p>**********</p>");
        assert_eq!(key.hide_in_answer(r#"{"b": 1.0,  "a": "sk-a"}"#), r#"{"b": 1.0,  "a": "sk-a"}"#);
    }

    #[test]
    fn an_error_also_loses_parts_of_the_key_and_short_keys() {
        let key = ApiKey("sk-0123456789abcdefghij".into());
        assert_eq!(key.hide_in_error("bad key é sk-0123456789ab..."), "bad key é ***************...");
        let short = ApiKey("test".into());
        assert_eq!((&*short.hide_in_error("key test"), &*short.hide_in_answer("a test")), ("key ****", "a test"));
        assert_eq!(ApiKey::default().hide_in_error("no key"), "no key");
    }

    #[test]
    fn keys_are_told_from_other_settings() {
        assert!(looks_like_key("X", "sk-proj-0123456789abcdef") && looks_like_key("api_key", "0123456789abcdef"));
        let others = [("API_KEY", "none"), ("MAX_TOKENS", "4096"), ("SSH_KEY", "/home/tool/.ssh/identity")];
        assert!(others.iter().all(|(name, value)| !looks_like_key(name, value)));
        assert!(["$KEY", "hf_0123456789abcdef", "sk-1", ""].iter().all(|text| text.parse::<KeyVariable>().is_err()));
    }
}
