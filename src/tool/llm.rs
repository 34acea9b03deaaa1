//! `builtin: llm`, as a contestant in its sandbox. It asks a model for tests, sends their errors back a few times, and
//! hands in the best answer. A program of the subject's language checks each answer.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use scoring::Task;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::prompt::describe_issue;
use crate::model::QuestionForm;
use crate::sandbox::start_helper;
use crate::util::files;

const USUAL_REPAIRS: u16 = 3;
const MAX_PROBLEMS: usize = 10;
/// In characters, of an issue or of existing tests.
const MAX_ATTACHED: usize = 40_000;

/// The end of the budget is kept for compiling and running the last answer.
const LEAST_RESERVE: Duration = Duration::from_secs(4);

/// A checker's first line: what the prompt needs of the language and the subject.
#[derive(Deserialize)]
struct PromptWords {
    language: String,
    unit: String,
    framework: String,
    release: String,
    /// How the file is to be named, as the end of a clause.
    naming: String,
    source: String,
}

#[derive(Deserialize)]
struct CheckedAnswer {
    passing: usize,
    failing: usize,
    /// In words for the model. The first `errors` are of what does not compile, and the others of what fails.
    problems: Vec<String>,
    errors: usize,
    /// Without all that does not compile or pass.
    files: BTreeMap<String, String>,
    /// Only without what does not compile.
    compiled: BTreeMap<String, String>,
}

/// What the task makes of an answer.
#[derive(Default)]
struct KeptAnswer {
    /// Of two answers, the one with more is handed in.
    merit: usize,
    problems: Vec<String>,
    files: BTreeMap<String, String>,
}

impl CheckedAnswer {
    fn keep(mut self, task: Task) -> KeptAnswer {
        if task != Task::Reveal {
            return KeptAnswer { merit: self.passing, problems: self.problems, files: self.files };
        }
        self.problems.truncate(self.errors);
        if self.failing == 0 {
            self.problems.push("No test fails on this source, so none shows the fault.".into());
        }
        let merit = if self.failing > 0 { 2 } else { usize::from(self.passing > 0) };
        KeptAnswer {
            merit: merit * (1 + usize::from(self.problems.is_empty())),
            problems: self.problems,
            files: self.compiled,
        }
    }
}

struct Checker {
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Checker {
    fn reply<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = String::new();
        ensure!(self.replies.read_line(&mut line)? > 0, "the checker of answers has ended");
        Ok(serde_json::from_str(&line)?)
    }

    fn check(&mut self, answer: &str, limit: Duration) -> Result<CheckedAnswer> {
        let file = tempfile::NamedTempFile::new()?;
        files::write(file.path(), answer.replace('\u{feff}', ""))?;
        writeln!(self.requests, "{} {}", limit.as_secs_f64().max(1.0), file.path().display())?;
        self.reply()
    }
}

/// `checker` is a command line. `log` takes each line of the tool's log.
pub fn generate(class: &str, budget: Duration, out: &Path, checker: &[String], log: impl Fn(&str)) -> Result<()> {
    let (start, (requests, replies)) = (Instant::now(), start_helper(checker)?);
    let mut checker = Checker { requests, replies: BufReader::new(replies) };
    let kind: Task = env::var("JOUST_TASK")?.parse().map_err(anyhow::Error::msg)?;
    let task = task(kind, class, &checker.reply()?)?;
    let (mut messages, mut best) = (vec![task.clone()], KeptAnswer::default());
    for number in 1..=1 + u32::from(setting("REPAIRS").map_or(Ok(USUAL_REPAIRS), |it| it.parse())?) {
        let answer = match ask(&messages, time_for_answers(budget).saturating_sub(start.elapsed())) {
            Ok(answer) => answer,
            Err(error) => {
                log(&format!("error: request {number} got no answer: {error:#}"));
                break;
            }
        };
        let checked = checker.check(&answer, budget.saturating_sub(start.elapsed()))?;
        log(&format!("answer {number}: {} test(s) pass", checked.passing));
        checked.problems.iter().for_each(|problem| log(&format!("  {problem}")));
        let checked = checked.keep(kind);
        let repair = (!checked.problems.is_empty()).then(|| repair(&checked.problems));
        // At once, so that the tests count even if the tool is killed later.
        if checked.merit > best.merit {
            best.files.keys().try_for_each(|name| fs::remove_file(out.join(name)))?;
            checked.files.iter().try_for_each(|(name, text)| files::write(&out.join(name), text))?;
            best = checked;
        }
        let Some(repair) = repair else { break };
        messages = vec![task.clone(), answer, repair];
    }
    Ok(())
}

/// Identifies this loop among the frozen tool's files, so that a change to it makes stored trials stale.
pub fn checksum() -> String {
    files::digest(include_bytes!("llm.rs"))
}

fn time_for_answers(budget: Duration) -> Duration {
    budget.saturating_sub(LEAST_RESERVE.max(budget / 10)).max(budget / 2)
}

/// A sweep's value, or else the one in the tool's `env`.
fn setting(name: &str) -> Option<String> {
    env::var(format!("JOUST_PARAM_{name}")).or_else(|_| env::var(format!("JOUST_{name}"))).ok()
}

/// `docs/models.md` prints this and the next, and a test keeps them alike.
fn task(task: Task, class: &str, words: &PromptWords) -> Result<String> {
    let PromptWords { language, unit, framework, release, naming, source } = words;
    let read = |variable| env::var_os(variable).map(|file| files::read(file.as_ref())).transpose();
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim().chars().take(MAX_ATTACHED).collect::<String>();
    let (fence, subject) = (language.to_lowercase(), format!("{language} {unit} {class}"));
    let passing = "Every test must pass on this source, and give the same result each time.";
    let (aim, attached) = match task {
        Task::Regression => (
            format!(
                "Write {framework} tests for the {subject}. Its source is below.\n\
                 Cover as many of its lines and branches as you can, and assert the results.\n{passing}"
            ),
            String::new(),
        ),
        Task::Reveal => (
            format!(
                "The {subject} has a fault. Its source is below. Write a {framework} test that shows the fault.\n\
                 It must fail on this source, and pass once the fault is fixed. No test may fail after the fix."
            ),
            format!("\n{}\n", describe_issue(read("JOUST_ISSUE")?.map(text).as_deref())),
        ),
        Task::Extend => (
            format!(
                "Add {framework} tests for the {subject}. Its source is below, and then tests that it has already.\n\
                 Only what those miss counts: lines, branches, and small changes of behaviour. Do not repeat them.\n{passing}"
            ),
            format!("\n```{fence}\n{}\n```\n", read("JOUST_CLOSEST_TEST")?.map(text).unwrap_or_default()),
        ),
    };
    Ok(format!(
        "{aim}\nUse {language} {release}, {framework} and the libraries that the {unit} itself uses.\n\
         Answer with one whole file in a code block{naming} with all its imports.\n\n\
         ```{fence}\n{source}\n```\n{attached}"
    ))
}

fn repair(problems: &[String]) -> String {
    let listed: String = problems.iter().take(MAX_PROBLEMS).map(|problem| format!("- {problem}\n")).collect();
    format!("These are the problems with your answer:\n\n{listed}\nMend them, and answer with the whole file again.\n")
}

/// The messages are the user's and the model's in turn. It never retries, since the gateway has.
fn ask(messages: &[String], limit: Duration) -> Result<String> {
    ensure!(!limit.is_zero(), "the budget is used up");
    let form: QuestionForm = serde_json::from_str(&env::var(QuestionForm::VARIABLE)?)?;
    let [url, key, model] = form.endpoint().api().placeholders().map(|(_, variable)| env::var(variable));
    let mut body = form.request(messages, setting("MAX_TOKENS").map(|most| most.parse()).transpose()?);
    body["model"] = model?.into();
    if let Some(temperature) = setting("TEMPERATURE") {
        body["temperature"] = temperature.parse::<f64>()?.into();
    }
    let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(limit).build()?;
    let request =
        client.post(format!("{}/v1/{}", url?.trim_end_matches("/v1"), form.endpoint().path())).bearer_auth(key?);
    let exchange = async {
        let response = request.header("Content-Type", "application/json").body(body.to_string()).send().await?;
        reqwest::Result::Ok((response.status().as_u16(), response.text().await?))
    };
    match tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(exchange) {
        Err(error) if error.is_timeout() => bail!("it did not come within the budget"),
        Err(error) => Err(error.into()),
        Ok((200, text)) => {
            let reply: Value = serde_json::from_str(&text).context("status 200, with a body that is not JSON")?;
            Ok(form.text_of(&reply))
        }
        Ok((status, text)) => bail!("status {status}, {text}"),
    }
}

#[test]
fn a_tenth_of_the_budget_is_kept_back_but_at_least_four_seconds_and_at_most_half() {
    assert_eq!([4, 10, 60, 600].map(|it| time_for_answers(Duration::from_secs(it)).as_secs()), [2, 6, 54, 540]);
}
