//! Something in a results folder that is not as it should be.

use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Discrepancy {
    /// A file or a trial's folder, relative to the results folder.
    pub place: String,
    pub problem: String,
    /// The rules that were corrected after the trial was measured, and that decide this figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrected_rule: Option<String>,
}

impl Discrepancy {
    pub fn at(place: impl ToString, problem: impl ToString) -> Self {
        Self { place: place.to_string(), problem: problem.to_string(), corrected_rule: None }
    }
}

/// The fields in which two values of one type differ, each as its path and its two values.
pub fn unequal(a: &impl Serialize, b: &impl Serialize) -> Vec<(String, Value, Value)> {
    fn walk(path: String, a: &Value, b: &Value) -> Vec<(String, Value, Value)> {
        match a {
            Value::Object(fields) => {
                fields.iter().flat_map(|(key, value)| walk(format!("{path}.{key}"), value, &b[key])).collect()
            }
            _ if a == b => Vec::new(),
            _ => vec![(path.trim_start_matches('.').to_owned(), a.clone(), b.clone())],
        }
    }
    walk(String::new(), &serde_json::json!(a), &serde_json::json!(b))
}
