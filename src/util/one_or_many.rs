//! A list in a YAML file that may also be written as its one item.

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;

/// For `#[serde(deserialize_with)]`.
pub fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    UntaggedEnumVisitor::new()
        .expecting("a list, or its one item")
        .unit(|| Ok(Vec::new()))
        .string(|text| T::deserialize(text.into_deserializer()).map(|item| vec![item]))
        .seq(|items| items.deserialize())
        .deserialize(deserializer)
}
