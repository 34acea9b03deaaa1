//! `joust subjects list`.

use anyhow::Result;
use clap::Args;
use subjects::{Date, Subject, catalogue};

use crate::cli::console;
use crate::language::{SubjectFinder, keep_fixed_between};
use crate::util::text;

#[derive(Args)]
pub struct ListArgs {
    /// A set such as sbst2022, sbft2024 or python, a subject file, a folder of them or a JUGE benchmarks.list [default: the
    /// bundled catalogue]
    file: Option<String>,
    /// Only the subjects whose fault was fixed after this day, as in 2025-12-31
    #[arg(long, value_name = "DAY")]
    fixed_after: Option<Date>,
    /// Only those whose fault was fixed before this day
    #[arg(long, value_name = "DAY")]
    fixed_before: Option<Date>,
}

impl ListArgs {
    pub fn execute(self) -> Result<()> {
        let mut all = self.file.map_or_else(|| Ok(catalogue::all()), |file| SubjectFinder::default().all(&file))?;
        keep_fixed_between(&mut all, self.fixed_after.as_ref(), self.fixed_before.as_ref())?;
        let widest =
            |part: fn(&Subject) -> &str| all.iter().map(|subject| part(subject).chars().count()).max().unwrap_or(0);
        let (id, class) = (widest(|subject| subject.id.as_str()), widest(|subject| &subject.class));
        let line = |subject: &Subject| {
            let day = subject.fixed_on.as_ref().map(|day| format!(", fixed on {day}")).unwrap_or_default();
            let fault = if subject.project.has_buggy_version() { ", with a real fault" } else { "" };
            format!(
                "{:id$}  {:class$}  {}{fault}{day}\n",
                subject.id,
                subject.class,
                text::escape_line(&subject.project.origin())
            )
        };
        console::result(&all.iter().map(line).collect::<String>())
    }
}
