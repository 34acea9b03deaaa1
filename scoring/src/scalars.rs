//! Reads the values of a rule file as people write them.

use std::fmt;

use serde::de::value::{self, StrDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer};

/// Refusing inside a visitor lets the file's parser add the key and the line.
struct Scalar<T>(fn(&str) -> Result<T, String>);

impl<T> de::Visitor<'_> for Scalar<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a single value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.0(&text.trim().to_lowercase()).map_err(E::custom)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }
}

pub fn weight<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    deserializer.deserialize_any(Scalar(|text| {
        let valid = text.parse().ok().filter(|value| (0.0..=1e6).contains(value));
        valid.ok_or_else(|| format!("{text:?} is not a weight; write a number from 0 to a million, such as 2 or 0.5"))
    }))
}

pub fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    deserializer.deserialize_any(Scalar(|text| {
        let valid = text.parse().ok().filter(|value| (-1e15..=1e15).contains(value));
        valid.ok_or_else(|| format!("{text:?} is not a number; write one such as 5 or 0.5"))
    }))
}

pub fn switch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    deserializer.deserialize_any(Scalar(|text| match text {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err(format!("{text:?} is neither true nor false")),
    }))
}

/// An enum's variant, in any letter case.
pub fn word<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_any(Scalar(|text| {
        T::deserialize(StrDeserializer::<value::Error>::new(text)).map_err(|error| error.to_string())
    }))
}
