//! Tries a tool as a contest would, and says what to mend. `docs/authors.md` is the guide.

mod causes;
mod dialogue;
mod suite;

use std::path::Path;

use anyhow::Result;
use scoring::{Measures, Rules};
use serde::Serialize;

use crate::assess::{self, Assessment, Bench, Engine};
use crate::files::{self, Links};
use crate::generate::{Errand, Generation, LOG, Manner, Observed, Outcome, Traced, generate};
use crate::site::Site;
use crate::subject::Prepared;
use crate::tool::Tool;
use crate::views::checklist::{Item, Verdict};
use crate::{console, store};

/// The ids and titles of the checklist.
const ITEMS: [(&str, &str); 10] = [
    ("starts", "starts"),
    ("handshake", "handshake"),
    ("classpath", "class path entries exist"),
    ("several_classes", "several classes in one dialogue"),
    ("budget", "keeps the budget"),
    ("place", "writes in the right place"),
    ("compile", "tests compile"),
    ("stable", "tests are stable"),
    ("coverage", "tests cover something"),
    ("processes", "no processes left"),
];

/// A second class of the bundled subject.
pub const SECOND_CLASS: &str = "demo.Grades";
/// What is read of each file that may be a log.
const LOG_BYTES: u64 = 1 << 20;

#[derive(Serialize)]
pub struct Checked {
    pub checks: Vec<Item>,
    /// The arithmetic of the trial's score, if it had tests.
    pub steps: Option<Vec<scoring::Step>>,
    pub trace: Vec<Traced>,
    pub log: String,
}

impl Checked {
    fn of(verdicts: Vec<Verdict>) -> Self {
        let rest = std::iter::repeat(Verdict::Skipped);
        let checks = ITEMS.into_iter().zip(verdicts.into_iter().chain(rest)).map(|((id, title), verdict)| Item {
            id,
            title,
            verdict,
        });
        Self { checks: checks.collect(), steps: None, trace: Vec::new(), log: String::new() }
    }

    /// For a folder that could not even be tried.
    pub fn unstartable(problem: &str) -> Self {
        Self::of(vec![Verdict::failed_by(problem)])
    }
}

/// One run of the tool, and what it left.
struct Run<'a> {
    generation: Generation,
    observed: Observed,
    folder: &'a Path,
    /// Its log, and its files that may be logs.
    evidence: String,
    /// The tool's folder on the host, to which a path may be hard-coded.
    origin: &'a Path,
}

pub struct Check<'a> {
    pub site: &'a Site,
    pub tool: &'a Tool,
    pub origin: &'a Path,
    pub subject: &'a Prepared,
    /// What is asked for after the subject's own class.
    pub second_class: &'a str,
    pub budget: u64,
}

impl Check<'_> {
    /// Leaves the contest's trial in `out`.
    pub fn run(&self, out: &Path) -> Result<Checked> {
        let class = self.subject.frozen.class.as_str();
        console::note(&format!("running {} on {class} for {} s", self.tool.name, self.budget));
        let mut first = self.generate(&[class], Manner::Watched, out)?;
        let mut verdicts = vec![dialogue::starts(&first)];
        if !verdicts[0].is_failure() {
            verdicts.push(dialogue::handshake(&first));
        }
        let (mut steps, mut trace) = (None, std::mem::take(&mut first.observed.trace));
        if first.observed.prepared {
            let scratch = self.site.cache.scratch()?;
            let mut second = None;
            if first.generation.outcome == Outcome::Ready {
                console::note("running it on two classes");
                second = Some(self.generate(&[class, self.second_class], Manner::Parting, scratch.path())?);
            }
            let place = suite::place(&first);
            let assessment = (!place.is_failure()).then(|| self.assess(&first)).transpose()?;
            let of_second = |judge: &dyn Fn(&Run) -> Verdict| second.as_ref().map_or(Verdict::Skipped, judge);
            verdicts.extend([
                dialogue::classpath(&first),
                of_second(&|second| dialogue::several_classes(second, [class, self.second_class])),
                dialogue::budget(&first, self.budget),
                place,
            ]);
            let judges = [suite::compiles, suite::is_stable, suite::covers];
            verdicts.extend(judges.map(|judge| assessment.as_ref().map_or(Verdict::Skipped, judge)));
            verdicts.push(of_second(&dialogue::processes));
            let measures: Option<Measures> = assessment.map(|it| store::measures(&first.generation, &it.summary));
            steps = measures.map(|measures| scoring::explain(&Rules::default(), self.budget, &measures));
            trace.extend(second.into_iter().flat_map(|second| second.observed.trace));
        }
        Ok(Checked { steps, trace, log: text(&out.join(LOG)), ..Checked::of(verdicts) })
    }

    fn generate<'a>(&'a self, classes: &[&str], manner: Manner, folder: &'a Path) -> Result<Run<'a>> {
        let errand = Errand { classes, budget: self.budget, run: 1, manner };
        let (generation, observed) = generate(self.site, self.tool, self.subject, &errand, folder)?;
        let is_log =
            |file: &Path| file.extension().is_some_and(|end| ["log", "txt", "err", "out"].iter().any(|it| end == *it));
        let left = folder.join("left");
        let logs = files::walk(&left, Links::Keep).flatten().filter(|(file, _)| is_log(file)).take(20);
        let evidence = text(&folder.join(LOG)) + &logs.map(|(_, entry)| text(entry.path())).collect::<String>();
        Ok(Run { generation, observed, folder, evidence, origin: self.origin })
    }

    fn assess(&self, run: &Run) -> Result<Assessment> {
        console::note("measuring its tests");
        let submission =
            run.generation.submission(self.site, self.tool, run.folder.join("suite"), run.folder.join("left"))?;
        assess::assess(&mut Bench::new(self.site)?, self.subject, &submission, Engine::Default)
    }
}

/// The start of a file, or nothing if it cannot be read.
fn text(file: &Path) -> String {
    use std::io::Read;
    let mut bytes = Vec::new();
    let _ = std::fs::File::open(file).and_then(|file| file.take(LOG_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Run<'_> {
    /// A failure, with the cause that the logs show, or else with the usual remedy.
    fn fails(&self, problem: &str, usual: &str) -> Verdict {
        match causes::find(&self.evidence, self.origin) {
            Some((cause, remedy)) => Verdict::failed(&format!("{problem}\n{cause}"), &remedy),
            None => Verdict::failed(problem, usual),
        }
    }

    /// The Java files under `suite` or `left`.
    fn sources(&self, tree: &str) -> Vec<std::path::PathBuf> {
        let root = self.folder.join(tree);
        let all = files::walk(&root, Links::Keep).flatten().map(|(file, _)| file);
        all.filter(|file| file.extension().is_some_and(|end| end == "java")).collect()
    }
}
