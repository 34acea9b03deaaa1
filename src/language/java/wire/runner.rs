//! Requests to a runner, `joust.runner.Main`, and its replies.
//!
//! A runner obeys requests until it gets [`RunnerRequest::Run`]. It then runs the planned classes and sends a
//! [`RunEvent`] for each step. It obeys requests again at a checkpoint and, if told to, after each failure.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum RunnerRequest {
    /// Adds a class to the plan. Tests are numbered through the whole plan, from 0.
    PlanClass(PlannedClass),
    /// Starts the run, or lets it go on.
    Run,
    /// Asks JUnit which tests a class has, and gets a [`Listed`].
    ListTests(ClassQuestion),
    /// After this run, wait for another plan.
    ExpectAnotherRun,
    /// Changes all later identity hash codes.
    ShiftHashes { shift: usize },
    /// Tries to load a class under test. Anything wrong gets a [`LoadCheck`].
    CheckSubject { class: String, timezone: String },

    /// Prepares for instrumented classes. The run then ends with [`RunEvent::Probes`].
    AllocateProbes(ProbeCounts),
    /// Send [`RunEvent::Flushed`] after each test.
    ReportCoverageByTest,
    /// Switches a mutant of the schema on. Reaching one of the sites gives [`RunEvent::Used`].
    ActivateMutant { mutant: usize, sites: Vec<usize> },
    /// Reports the use of a changed class, and each meeting with a missing member.
    InstallWitness { jars: Vec<String>, changed_classes: Vec<String>, missing_members: Vec<String> },
    /// Tries to prove that a test never ends. `classpath` has the subject and the tests.
    InstallLoopProver { jars: Vec<String>, test: usize, classpath: Vec<String> },

    /// Loads the native library that freezes the JVM.
    LoadCopier { library: String },
    /// Obey requests after each failure, and at the end.
    PauseAfterFailures,
    /// Runs a small suite of joust's own so many times, with these frameworks.
    Rehearse { rounds: usize, jupiter: bool, mockito: bool },
    /// Closes these entries of the class path, which are opened again when they are next needed. If something else
    /// keeps one open, it gets [`CopierReply::CannotFreeze`].
    CloseJars { paths: Vec<String> },
    /// Loads classes without initialising them.
    PreloadClasses { classes: Vec<String> },
    /// Gets [`CopierReply::Loaded`].
    ListClasses,
    /// The checkpoints at which to send [`RunEvent::Checkpoint`] and obey requests.
    StopAt { checkpoints: Vec<usize> },
    /// Gets [`CopierReply::Frozen`] or [`CopierReply::CannotFreeze`].
    Freeze,
    /// Gets [`CopierReply::Echo`]. All that comes before that reply is from an earlier copy.
    Echo { number: u64 },
}

#[derive(Debug, PartialEq, Serialize)]
pub struct PlannedClass {
    pub name: String,
    pub style: ClassStyle,
    /// The methods to run.
    pub tests: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassQuestion {
    pub class: String,
    pub style: ClassStyle,
    pub asks_junit_4: bool,
    pub asks_platform: bool,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
}

#[derive(Deserialize)]
pub struct Listed {
    /// Or what JUnit has thrown.
    pub listed: Result<ClassAnswer, String>,
}

#[derive(Default, Deserialize)]
pub struct ClassAnswer {
    /// What JUnit 4 would run.
    pub found: Vec<ListedTest>,
    /// The names of those that the Platform would run, apart from Jupiter's.
    pub of_other_engines: Vec<String>,
    /// The names of those that the tags leave out.
    pub excluded: Vec<String>,
}

#[derive(Deserialize)]
pub struct ListedTest {
    /// Among the tests of the class that was asked.
    pub name: String,
    /// The class that has its code, and its name there.
    pub class: String,
    pub method: String,
    /// Names the set-ups that run around it, apart from its own class's, with their data and then its own.
    pub wrappers: String,
}

/// How the tests of a class are run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassStyle {
    /// By JUnit 4, which also runs JUnit 3's tests.
    #[default]
    Junit,
    /// By the JUnit Platform: JUnit 5 or 6, or another engine.
    Jupiter,
    /// It has tests for both of those.
    Both,
    /// As its `suite()` method builds them.
    SuiteMethod,
    /// By a runner of JUnit 4's whose tests are not the class's own methods.
    Described,
    /// A plain class, whose tests can simply be called. They run in the order of their names.
    ByName,
    /// A plain class with JUnit 4's default order, which goes by the hash codes of the names.
    ByHash,
}

impl ClassStyle {
    /// Whether only JUnit can say which tests it has.
    pub fn is_listed(self) -> bool {
        matches!(self, Self::SuiteMethod | Self::Described)
    }

    pub fn has_platform_tests(self) -> bool {
        matches!(self, Self::Jupiter | Self::Both)
    }

    pub fn is_plain(self) -> bool {
        matches!(self, Self::ByName | Self::ByHash)
    }
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct ProbeCounts {
    /// The number of sites in the mutant schema.
    pub sites: usize,
    /// The number of JaCoCo's probes in each class under test.
    pub probes: Vec<usize>,
}

/// One step of a run.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunEvent {
    /// The class with this index in the plan begins.
    Class(usize),
    Started(usize),
    /// A plain class does not send this between two tests.
    Finished,
    /// `test` is `None` for the class's fixture. See [`TestFailure`](crate::assess::TestFailure) for the flags.
    Failed {
        test: Option<usize>,
        message: String,
        linkage: bool,
        exhausted: bool,
    },
    /// An assumption has ended the running test or row.
    Skipped,
    /// JUnit did not run this planned test.
    Missed(usize),
    /// The mutant, or a changed class, has been used for the first time.
    Used,
    /// The mutant was switched on after it would have mattered.
    TooLate,
    /// The last test met a missing member, and caught the error.
    MetMissing,
    /// The loop prover has a proof.
    Endless,
    /// It has proven that the test fails for lack of memory.
    FillsHeap,
    /// The loop prover has given up.
    Unproven,
    /// The runner waits at this checkpoint. Each class and each test begins with one, and they are numbered from 0.
    Checkpoint(usize),
    Probes(Probes),
    /// JaCoCo's probes since the last such event.
    Flushed(Vec<String>),
    Done,
}

#[derive(Clone, Default, Deserialize)]
pub struct Probes {
    /// JaCoCo's probes for each class under test, as `0`s and `1`s.
    pub coverage: Vec<String>,
    /// For each site that was reached, the last checkpoint before that. It is -1 before the first.
    pub sites: Vec<Option<i64>>,
}

impl Probes {
    /// Adds what another run has reached.
    pub fn unite(&mut self, more: Self) {
        self.sites.resize(self.sites.len().max(more.sites.len()), None);
        self.sites.iter_mut().zip(more.sites).for_each(|(site, more)| *site = site.or(more));
        self.coverage.resize(self.coverage.len().max(more.coverage.len()), String::new());
        let is_set = |bits: &str, index| bits.as_bytes().get(index) == Some(&b'1');
        for (bits, more) in self.coverage.iter_mut().zip(&more.coverage) {
            let each = (0..bits.len().max(more.len())).map(|index| is_set(bits, index) || is_set(more, index));
            *bits = each.map(|is_set| if is_set { '1' } else { '0' }).collect();
        }
    }

    pub fn has_reached(&self, site: usize) -> bool {
        self.sites.get(site).is_some_and(Option::is_some)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CopierReply {
    /// With the id of the frozen process.
    Frozen(i32),
    CannotFreeze(String),
    Echo(u64),
    /// The names of the classes that the JVM has loaded.
    Loaded(Vec<String>),
    /// An event that an earlier copy sent before it was ended.
    #[serde(untagged)]
    Stale(IgnoredAny),
}

/// The first reply to [`RunnerRequest::CheckSubject`] and a run without tests.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoadCheck {
    /// With the zone that differs only in letter case, if there is one.
    UnknownZone(Option<String>),
    Unloadable(String),
    Done,
}
