//! Lets a request pass only if all in it is known to stay within the model, its price and the trial.

use serde_json::Value;

use super::dialect::Vocabulary;
use super::refusal::Refusal;

/// The fields that hold messages, their parts or tools. Any other, such as a tool's schema, holds the caller's data.
const SEARCHED: [&str; 12] = [
    "messages",
    "system",
    "instructions",
    "content",
    "output",
    "tools",
    "source",
    "file",
    "image_url",
    "cache_control",
    "context_management",
    "edits",
];

/// A place in a request, and the name with which a round could allow it.
struct Unknown {
    place: String,
    name: String,
}

impl Unknown {
    fn within(self, step: &str) -> Self {
        Self { place: format!("{step}{}", self.place), ..self }
    }
}

struct RequestChecker<'a> {
    known: &'a Vocabulary,
    allowed: &'a [String],
}

/// `allowed` has the further names of fields and of types that the round lets pass.
pub fn check(request: &Value, known: &Vocabulary, allowed: &[String]) -> Result<(), Refusal> {
    RequestChecker { known, allowed }.object(request, None).map_err(|Unknown { place, name }| {
        let [place, name] = [&place[1..], &name].map(|text| text.chars().take(100).collect::<String>());
        Refusal::bad_request(format!(
            "`{place}` may reach beyond the model, or change its price; leave it out, or list `{name}` in the model's `allow`"
        ))
    })
}

impl RequestChecker<'_> {
    fn is_allowed(&self, name: &str) -> bool {
        self.allowed.iter().any(|allowed| allowed == name)
    }

    /// `holder` is the field in which it stands, unless it is the request itself.
    fn object(&self, object: &Value, holder: Option<&str>) -> Result<(), Unknown> {
        if let Some(kind) = holder.and_then(|holder| self.unknown_kind(object, holder)) {
            let unknown = Unknown { place: ".type".into(), name: kind.into() };
            return if self.is_allowed(kind) { Ok(()) } else { Err(unknown) };
        }
        for (name, value) in object.as_object().into_iter().flatten() {
            let is_known = holder.is_some() || is_among(name, self.known.fields);
            let checked = if value.is_null() || self.is_allowed(name) {
                Ok(())
            } else if !is_known || !has_plain_value(name, value) {
                Err(Unknown { place: String::new(), name: name.clone() })
            } else if SEARCHED.contains(&name.as_str()) || holder.is_none() && name == "input" {
                self.value(value, name)
            } else {
                Ok(())
            };
            checked.map_err(|unknown| unknown.within(&format!(".{name}")))?;
        }
        Ok(())
    }

    fn value(&self, value: &Value, holder: &str) -> Result<(), Unknown> {
        match value {
            Value::Object(_) => self.object(value, Some(holder)),
            Value::Array(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                self.value(item, holder).map_err(|unknown| unknown.within(&format!("[{index}]")))
            }),
            _ => Ok(()),
        }
    }

    fn unknown_kind<'v>(&self, object: &'v Value, holder: &str) -> Option<&'v str> {
        let Some(kind) = object["type"].as_str() else {
            return (holder == "input" && object["role"].is_null()).then_some("item_reference");
        };
        let is_known = if holder == "tools" {
            let place = &object["environment"]["type"];
            let is_callers =
                (place.is_null() || place == "local") && (kind != "tool_search" || object["execution"] == "client");
            is_callers && is_among(kind, self.known.tools)
        } else {
            is_among(kind, self.known.kinds)
        };
        (!is_known).then_some(kind)
    }
}

/// False for an address or a stored file that the service would read, and for a setting with a price of its own.
fn has_plain_value(name: &str, value: &Value) -> bool {
    let text = value.as_str();
    match name {
        "background" => *value == false,
        "service_tier" => matches!(text, Some("auto" | "default" | "standard_only")),
        "ttl" => text == Some("5m"),
        "file_id" => false,
        "file_data" => text.is_some_and(|text| text.starts_with("data:") || !text.contains(':')),
        _ if name == "url" || name.ends_with("_url") => {
            text.or(value["url"].as_str()).is_some_and(|address| address.starts_with("data:"))
        }
        _ => true,
    }
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::dialect::Endpoint::{self, Chat, Messages, Responses};

    /// The place and the name in the refusal.
    fn refused(endpoint: Endpoint, request: &Value, allowed: &[&str]) -> Option<[String; 2]> {
        let allowed = Vec::from_iter(allowed.iter().map(|name| name.to_string()));
        let message = check(request, endpoint.dialect().vocabulary(), &allowed).err()?.message;
        Some([1, 3].map(|index| message.split('`').nth(index).unwrap().to_owned()))
    }

    #[test]
    fn what_reaches_beyond_the_model_is_named_and_can_be_allowed() {
        let said = |part: Value| json!([{"role": "user", "content": ["a", part]}]);
        let with_tool = |kind: &str, tool: &str| json!({"input": [{"type": kind, "tools": [{"type": tool}]}]});
        let cases = [
            (Responses, with_tool("additional_tools", "web_search"), "input[0].tools[0].type"),
            (Responses, with_tool("tool_search_output", "mcp"), "input[0].tools[0].type"),
            (
                Responses,
                json!({"tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}),
                "tools[0].tools[0].type",
            ),
            (Responses, json!({"tools": [{"type": "tool_search"}]}), "tools[0].type"),
            (
                Responses,
                json!({"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]}),
                "tools[0].type",
            ),
            (
                Responses,
                json!({"input": said(json!({"type": "input_file", "file_url": "http://h"}))}),
                "input[0].content[1].file_url",
            ),
            (Responses, json!({"input": said(json!({"file_id": "f"}))}), "input[0].content[1].file_id"),
            (Responses, json!({"input": [{"id": "msg_1"}]}), "input[0].type"),
            (Responses, json!({"previous_response_id": "r"}), "previous_response_id"),
            (Responses, json!({"background": true}), "background"),
            (
                Chat,
                json!({"messages": said(json!({"image_url": {"url": "http://h"}}))}),
                "messages[0].content[1].image_url",
            ),
            (Chat, json!({"service_tier": "priority"}), "service_tier"),
            (Chat, json!({"data_sources": []}), "data_sources"),
            (Chat, json!({"preset": "p"}), "preset"),
            (Chat, json!({"provider": {}}), "provider"),
            (Chat, json!({"deferred_tools": true}), "deferred_tools"),
            (Messages, json!({"tools": [{"type": "web_search_20250305"}]}), "tools[0].type"),
            (
                Messages,
                json!({"messages": said(json!({"source": {"type": "url", "url": "http://h"}}))}),
                "messages[0].content[1].source.type",
            ),
            (Messages, json!({"system": [{"cache_control": {"ttl": "1h"}}]}), "system[0].cache_control.ttl"),
            (Messages, json!({"mcp_servers": []}), "mcp_servers"),
        ];
        for (endpoint, request, expected) in cases {
            let [place, name] = refused(endpoint, &request, &[]).unwrap();
            assert_eq!(place, expected);
            assert_eq!(refused(endpoint, &request, &[&name]), None, "{request}");
        }
    }

    #[test]
    fn the_callers_own_tools_and_data_pass() {
        let function = json!({"type": "function", "parameters": {"type": "object", "url": "http://h"}});
        let tools = json!([{"type": "namespace", "tools": [function]}, {"type": "tool_search", "execution": "client"}]);
        let input =
            json!([{"role": "user", "content": [{"type": "input_image", "image_url": "data:image/png;base64,"}]}]);
        let request = json!({"tools": tools, "input": input, "background": false, "previous_response_id": null});
        assert_eq!(refused(Responses, &request, &[]), None);
        let call = json!({"type": "tool_use", "input": {"type": "web_search", "url": "http://h"}});
        let request = json!({"tools": [{"name": "f"}, {"type": "bash_20250124"}], "messages": [{"content": [call]}]});
        assert_eq!(refused(Messages, &request, &[]), None);
    }
}
