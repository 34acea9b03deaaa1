//! What a round has spent. Each answer is entered at once, so that a crash or an outage loses no cost.
//!
//! Each process appends lines of JSON to a file of its own, which is safe on NFS too.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::meter::{Charge, ModelUse};
use super::service::ToolModel;
use super::usage::TokenUsage;
use crate::util::{files, units};

#[derive(Serialize, Deserialize)]
struct LedgerEntry {
    time: String,
    trial: String,
    /// The model's key under `models`, and the name that was sent.
    name: String,
    model: String,
    #[serde(flatten)]
    usage: TokenUsage,
    cost: Option<f64>,
    /// Whether the service gave no usage, so that the figures are guesses.
    estimated: bool,
}

/// Over all attempts at all trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spending {
    pub answers: u64,
    #[serde(flatten)]
    pub usage: TokenUsage,
    /// Of the answers of models that have a price.
    pub cost: f64,
    pub without_price: u64,
    /// The answers that came without usage. The sums hold estimates for them.
    pub estimated: u64,
}

pub struct Ledger {
    folder: PathBuf,
    own_file: PathBuf,
    read: Mutex<Entered>,
}

/// What has been read so far.
#[derive(Default)]
struct Entered {
    /// How far each file has been read.
    offsets: HashMap<PathBuf, u64>,
    sums: SpendingByAccount,
}

/// By the model's key under `models`, the name that was sent, and the trial's folder.
type SpendingByAccount = BTreeMap<[String; 3], Spending>;

impl Spending {
    fn add(&mut self, other: Self) {
        self.answers += other.answers;
        self.usage.add(other.usage);
        self.cost += other.cost;
        self.without_price += other.without_price;
        self.estimated += other.estimated;
    }
}

impl Ledger {
    pub fn new(folder: PathBuf) -> Self {
        let own_file = folder.join(format!("{:016x}.jsonl", fastrand::u64(..)));
        Self { folder, own_file, read: Mutex::default() }
    }

    /// Counts what the records of attempts show and the files lack, so that losing those lifts no cap. Each record
    /// comes with its trial's folder, and has been read before this call. Returns the trials of which something was
    /// lacking.
    pub fn make_up_for(&self, records: &[(String, ModelUse)]) -> Result<BTreeSet<String>> {
        let mut recorded = SpendingByAccount::new();
        for (trial, used) in records.iter().filter(|(_, used)| !used.replayed) {
            let (usage, answers) = (used.usage().or(used.at_least), used.requests.saturating_sub(used.rejected));
            let spent = Spending {
                answers,
                usage: usage.unwrap_or_default(),
                cost: used.cost.unwrap_or(0.0),
                ..Spending::default()
            };
            recorded.entry([&used.name, &used.model, trial].map(String::clone)).or_default().add(spent);
        }
        let (mut entered, mut lacking) = (self.read_on()?, BTreeSet::new());
        for (account, recorded) in recorded {
            let sum = entered.sums.entry(account.clone()).or_default();
            let usage = recorded.usage.beyond(sum.usage);
            if usage.total() > 0 {
                let (answers, cost) =
                    (recorded.answers.saturating_sub(sum.answers), (recorded.cost - sum.cost).max(0.0));
                sum.add(Spending { answers, usage, cost, ..Spending::default() });
                let [_, _, trial] = account;
                lacking.insert(trial);
            } else {
                // Older entries do not count embeddings apart.
                sum.usage.add(usage);
            }
        }
        Ok(lacking)
    }

    /// At the present prices of these models, as on the leaderboard. Any other keeps the price that it had.
    pub fn total(&self, models: &[&ToolModel]) -> Result<Spending> {
        let mut total = Spending::default();
        for ([name, sent, _], &spent) in &self.read_on()?.sums {
            let model = models.iter().find(|model| model.name.as_str() == name && model.service.model == *sent);
            let cost = model.and_then(|model| model.service.cost(spent.usage));
            total.add(cost.map_or(spent, |cost| Spending { cost, without_price: 0, ..spent }));
        }
        Ok(total)
    }

    fn read_on(&self) -> Result<MutexGuard<'_, Entered>> {
        let mut entered = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        let Entered { offsets, sums } = &mut *entered;
        for entry in fs::read_dir(&self.folder).into_iter().flatten() {
            let path = entry?.path();
            if path.is_file() && path.extension().is_some_and(|end| end == "jsonl") {
                let offset = offsets.entry(path.clone()).or_default();
                add_new_lines(&path, offset, sums).with_context(|| files::cannot("read", &path))?;
            }
        }
        Ok(entered)
    }
}

/// A last line without its end is being written, or was cut off by a crash.
fn add_new_lines(path: &Path, offset: &mut u64, sums: &mut SpendingByAccount) -> io::Result<()> {
    let mut file = BufReader::new(File::open(path)?);
    file.seek(SeekFrom::Start(*offset))?;
    let mut line = Vec::new();
    while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        if let Ok(LedgerEntry { trial, name, model, usage, cost, estimated, .. }) = serde_json::from_slice(&line) {
            let (without_price, estimated) = (cost.is_none().into(), estimated.into());
            let spent = Spending { answers: 1, usage, cost: cost.unwrap_or_default(), without_price, estimated };
            sums.entry([name, model, trial]).or_default().add(spent);
        }
        *offset += line.len() as u64;
        line.clear();
    }
    Ok(())
}

/// Where one trial's answers are entered.
pub struct LedgerAccount {
    pub ledger: Arc<Ledger>,
    /// The trial's folder.
    pub trial: String,
}

impl LedgerAccount {
    pub(super) fn enter(&self, charge: Charge, ToolModel { name, service, .. }: &ToolModel) -> Result<()> {
        let (usage, estimated) = match charge {
            Charge::Nothing => return Ok(()),
            Charge::Reported(usage) => (usage, false),
            Charge::Estimated(usage) => (usage, true),
        };
        let (name, model, cost) = (name.to_string(), service.model.clone(), service.cost(usage));
        let entry = LedgerEntry { time: units::now(), trial: self.trial.clone(), name, model, usage, cost, estimated };
        let (Ledger { folder, own_file, .. }, line) = (&*self.ledger, serde_json::to_string(&entry)? + "\n");
        fs::create_dir_all(folder)
            .and_then(|()| File::options().create(true).append(true).open(own_file)?.write_all(line.as_bytes()))
            .with_context(|| files::cannot("write", own_file))
    }
}

#[test]
fn the_total_follows_all_processes_and_counts_each_whole_line_once() {
    let folder = tempfile::tempdir().unwrap();
    let account = || LedgerAccount { ledger: Arc::new(Ledger::new(folder.path().join("s"))), trial: "t".into() };
    let model = |price: u32| -> ToolModel {
        let text =
            format!("{{name: m, service: {{url: 'http://h', model: x, price: {{input: {price}000000, output: 0}}}}}}");
        serde_yaml::from_str(&text).unwrap()
    };
    let (ours, theirs, usage) =
        (account(), account(), TokenUsage { input_tokens: 2, output_tokens: 1, ..TokenUsage::default() });
    assert_eq!(ours.ledger.total(&[]).unwrap(), Spending::default());
    ours.enter(Charge::Reported(usage), &model(1)).unwrap();
    assert_eq!(ours.ledger.total(&[]).unwrap().cost, 2.0);
    theirs.enter(Charge::Estimated(usage), &model(1)).unwrap();
    theirs.enter(Charge::Nothing, &model(1)).unwrap();
    File::options().append(true).open(&theirs.ledger.own_file).unwrap().write_all(b"{\"time").unwrap();
    let Spending { answers, cost, estimated, .. } = ours.ledger.total(&[]).unwrap();
    assert_eq!((answers, cost, estimated), (2, 4.0, 1));
    assert_eq!(ours.ledger.total(&[&model(3)]).unwrap().cost, 12.0, "a corrected price applies to all");
}
