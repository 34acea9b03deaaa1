//! Takes the names of hosts and the addresses of services out of what a package stores.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::results::store::{Plan, Record};

/// No host has a name that ends so.
const NOWHERE: &str = "service.invalid";

pub struct Redaction {
    /// Each gets a number, so that it still shows which trials shared one.
    hosts: BTreeMap<String, String>,
    /// The longest first, each with what replaces it.
    addresses: Vec<(String, String)>,
}

impl Redaction {
    pub fn new<'a>(plan: &Plan, records: impl Iterator<Item = &'a Record>) -> Self {
        let of_record = |it: &'a Record| it.generation.host.iter().chain(it.assessment.as_ref().map(|it| &it.host));
        let hosts: BTreeSet<&String> = records.flat_map(of_record).collect();
        let mut addresses = Vec::new();
        for model in plan.models() {
            let url = json!(model.service.url).as_str().unwrap_or_default().to_owned();
            let authority = url.split('/').nth(2).unwrap_or_default().to_owned();
            // A tool's own gateway is on the loopback too, and such a name tells nothing.
            let is_telling = |host: &&str| host.contains('.') && !host.starts_with("127.");
            let host = authority.split(':').next().filter(is_telling).map(str::to_owned);
            let parts = host.into_iter().chain(Some(authority).filter(|it| it.contains([':', '.'])));
            addresses.extend(parts.map(|part| (part, NOWHERE.to_owned())).chain([(url, format!("https://{NOWHERE}"))]));
        }
        addresses.sort_by_key(|(address, _)| std::cmp::Reverse(address.len()));
        Self {
            hosts: hosts.into_iter().zip(1..).map(|(name, number)| (name.clone(), format!("host-{number}"))).collect(),
            addresses,
        }
    }

    pub fn text(&self, text: &str) -> String {
        self.addresses.iter().fold(text.to_owned(), |text, (address, other)| text.replace(address, other))
    }

    pub fn value<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<T> {
        Ok(serde_json::from_str(&self.text(&serde_json::to_string(value)?))?)
    }

    pub fn record(&self, record: &Record) -> Result<Record> {
        let mut record = self.value(record)?;
        for host in record.generation.host.iter_mut().chain(record.assessment.as_mut().map(|it| &mut it.host)) {
            *host = self.hosts.get(host).cloned().unwrap_or_else(|| "host".into());
        }
        Ok(record)
    }
}
