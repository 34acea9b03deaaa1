//! A model as a round file describes it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use reqwest::Url;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_untagged::UntaggedEnumVisitor;
use subjects::Name;

use super::api::Api;
use super::dialect::Endpoint;
use super::key::KeyVariable;
use super::usage::TokenUsage;
use crate::util::one_or_many::one_or_many;
use crate::util::secrets::looks_like_key;
use crate::util::units::Seconds;

/// One model at one service.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a model, as in {url: ADDRESS, model: NAME}")]
pub struct ModelService {
    #[serde(default)]
    pub api: Api,
    pub url: ServiceUrl,
    /// Sent in place of whatever name the tool asks for.
    pub model: String,
    /// Sent in place of `model` when the tool asks for embeddings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedding_model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_env: Option<KeyVariable>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
    /// How long the service may be silent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Seconds>,
    /// The names of further fields and types that a request may have.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<String>,
}

impl ModelService {
    /// By default it is twice the budget, since no later answer could reach the tool.
    pub fn timeout_for(&self, budget: u64) -> Duration {
        self.timeout.map_or(Duration::from_secs(2 * budget), Seconds::duration)
    }

    /// The service's own figure comes first. `None` if a price is missing for some of these tokens.
    pub fn cost(&self, usage: TokenUsage) -> Option<f64> {
        usage.billed.or_else(|| {
            let Price { input, output, cached_input, cache_write, .. } = self.price?;
            let parts = [
                (usage.embedding_tokens, self.embedding_price()),
                (usage.cached_tokens, cached_input.or(Some(input))),
                (usage.cache_write_tokens, cache_write.or(Some(input))),
            ];
            let plain = parts.iter().fold(usage.input_tokens, |rest, (count, _)| rest.saturating_sub(*count));
            let all = parts.into_iter().chain([(plain, Some(input)), (usage.output_tokens, Some(output))]);
            let costs = all.map(|(count, price)| if count == 0 { Some(0.0) } else { Some(count as f64 * price?.0) });
            Some(costs.sum::<Option<f64>>()? / 1e6)
        })
    }

    /// The tokens that were read from the cache or written to it, and that [`Self::cost`] takes for ordinary input.
    pub fn cached_without_price(&self, usage: TokenUsage) -> u64 {
        let Some(price) = self.price.filter(|_| usage.billed.is_none()) else { return 0 };
        let parts = [(usage.cached_tokens, price.cached_input), (usage.cache_write_tokens, price.cache_write)];
        parts.iter().filter(|(_, price)| price.is_none()).fold(0, |sum, (count, _)| sum.saturating_add(*count))
    }

    /// The price of `model` says nothing of another model's.
    pub fn embedding_price(&self) -> Option<Amount> {
        let price = self.price?;
        price.embedding.or(self.embedding_model.is_none().then_some(price.input))
    }
}

/// The model that a tool uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolModel {
    /// Its key under `models`.
    pub name: Name,
    pub service: ModelService,
    /// The one that the tool needs, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<Endpoint>,
}

impl ToolModel {
    /// The same for tools for which one probe does.
    pub fn use_of_service(&self) -> (Name, Option<Endpoint>) {
        (self.name.clone(), self.endpoint)
    }
}

/// For a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "the prices of a million tokens, as in {input: 0.15, output: 0.6}")]
pub struct Price {
    pub input: Amount,
    pub output: Amount,
    /// Of the input for embeddings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedding: Option<Amount>,
    /// Of the input that the service reads from its cache, and that it writes to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_input: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<Amount>,
}

impl Price {
    /// What so many tokens cost if all are of the dearest kind.
    pub fn at_most(&self, tokens: u64) -> f64 {
        let all = [Some(self.input), Some(self.output), self.embedding, self.cached_input, self.cache_write];
        tokens as f64 * all.iter().flatten().map(|price| price.0).fold(0.0, f64::max) / 1e6
    }
}

/// Money, in whatever currency the round's prices have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Amount(pub f64);

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
        number.map(Self).ok_or_else(|| format!("{text:?} is not an amount; write a number from 0, as in 0.15"))
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parse = |text: &str| text.parse().map_err(Error::custom);
        UntaggedEnumVisitor::new()
            .expecting("an amount, as in 0.15")
            .f64(|number| parse(&number.to_string()))
            .i64(|number| parse(&number.to_string()))
            .string(parse)
            .deserialize(deserializer)
    }
}

/// What comes before `/chat/completions` or `/messages`. It is stored in the plan, so it holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "String")]
pub struct ServiceUrl(Url);

subjects::deserialize_by_parsing!(ServiceUrl);

impl ServiceUrl {
    /// A query, such as Azure's `api-version`, stays at the end.
    pub fn join(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}/{path}", self.0.path().trim_end_matches('/')));
        url
    }
}

impl FromStr for ServiceUrl {
    type Err = String;

    /// No error repeats the text, which may hold a key.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut url = Url::parse(text)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .ok_or("this is no HTTP address; write it as in http://127.0.0.1:8080/v1")?;
        let has_secret = !url.username().is_empty()
            || url.password().is_some()
            || url.query_pairs().any(|(name, value)| looks_like_key(&name, &value));
        if has_secret {
            return Err("this address holds a password or key, and would be stored with the results; \
                        put the key in an environment variable, and name that in `key_env`"
                .into());
        }
        let path = url.path().trim_end_matches('/');
        let endpoints = ["/chat/completions", "/responses", "/messages"];
        let base = endpoints.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path).to_owned();
        url.set_path(&base);
        url.set_fragment(None);
        Ok(Self(url))
    }
}

impl From<ServiceUrl> for String {
    fn from(url: ServiceUrl) -> Self {
        url.0.into()
    }
}

impl fmt::Display for ServiceUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_taken_as_providers_print_it() {
        let chat = |text: &str| text.parse::<ServiceUrl>().map(|url| url.join("chat/completions").to_string());
        for text in ["http://h:1/v1", "http://h:1/v1/", "HTTP://h:1/v1/chat/completions"] {
            assert_eq!(chat(text).unwrap(), "http://h:1/v1/chat/completions");
        }
        assert_eq!(chat("https://h?api-version=2").unwrap(), "https://h/chat/completions?api-version=2");
        for text in ["h:8080/v1", "ftp://h", "https://me:hunter2@h", "https://h?key=hunter2hunter2hunter2"] {
            assert!(!chat(text).unwrap_err().contains("hunter2"));
        }
    }

    #[test]
    fn a_price_is_for_a_million_tokens() {
        let service = |more: &str| -> ModelService {
            serde_yaml::from_str(&format!("{{url: 'http://h', model: x, price: {{input: 2, output: '0.5'{more}}}"))
                .unwrap()
        };
        let usage = TokenUsage {
            input_tokens: 500_000,
            output_tokens: 4_000_000,
            embedding_tokens: 250_000,
            ..Default::default()
        };
        let costs =
            ["}", "}, embedding_model: e", ", embedding: 0.4}, embedding_model: e"].map(|it| service(it).cost(usage));
        assert_eq!(costs, [Some(3.0), None, Some(2.6)]);
        assert_eq!(service("}, embedding_model: e").cost(TokenUsage { embedding_tokens: 0, ..usage }), Some(3.0));
        let cached = TokenUsage { embedding_tokens: 0, cached_tokens: 250_000, cache_write_tokens: 125_000, ..usage };
        let priced = |more| (service(more).cost(cached), service(more).cached_without_price(cached));
        assert_eq!(["}", ", cached_input: 0.5, cache_write: 4}"].map(priced), [(Some(3.0), 375_000), (Some(2.875), 0)]);
        assert_eq!(service("}").cost(TokenUsage { billed: Some(7.0), ..cached }), Some(7.0));
        assert_eq!(service("}").price.unwrap().at_most(250_000), 0.5);
        for wrong in ["-1", ".nan", ".inf", "$2"] {
            assert!(serde_yaml::from_str::<Amount>(wrong).is_err(), "{wrong}");
        }
    }
}
