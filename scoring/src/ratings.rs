//! Sheets of ratings, and the value that ratings give a trial.

use std::collections::{BTreeMap, HashMap};

use csv::StringRecord;
use serde::{Deserialize, Serialize};

use crate::Trial;
use crate::grid::mean;
use crate::sheet::{Error, Sheet, line_of, refuse_wider, unmarked, width};

/// The columns of a sheet that hold no ratings.
const OTHER_COLUMNS: [&str; 9] = ["id", "file", "class", "tool", "subject", "benchmark", "budget", "run", "rater"];
const REMARKS: [&str; 6] = ["comment", "comments", "note", "notes", "remark", "remarks"];
/// What stands in a cell that was not rated.
const BLANKS: [&str; 5] = ["", "na", "n/a", "-", "?"];

/// The trials that a rating speaks for. A part that is `None` stands for all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Scope {
    /// The tool's name.
    pub tool: String,
    /// The subject's id.
    pub subject: Option<String>,
    /// In seconds.
    pub budget: Option<u64>,
    /// The number of the run.
    pub run: Option<u32>,
}

impl Scope {
    /// All trials of a tool.
    pub fn of_tool(tool: &str) -> Self {
        Self { tool: tool.to_owned(), subject: None, budget: None, run: None }
    }

    /// Every scope that holds this trial.
    pub fn around(trial: &Trial) -> impl Iterator<Item = Self> {
        (0..8).map(|parts| Self {
            tool: trial.tool.clone(),
            subject: (parts & 1 != 0).then(|| trial.subject.clone()),
            budget: (parts & 2 != 0).then_some(trial.budget),
            run: (parts & 4 != 0).then_some(trial.run),
        })
    }
}

/// What a row of a sheet rates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rated {
    /// One test of a blind sample, by its id.
    Test(String),
    /// A tool's suites.
    Suites(Scope),
}

/// One cell of a sheet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rating {
    /// What was rated.
    pub rated: Rated,
    /// The name of its column, as [`metric_name`] gives it.
    pub metric: String,
    /// Who or what gave it.
    pub rater: String,
    /// The rating.
    pub value: f64,
    /// Its line in the sheet.
    #[serde(skip)]
    pub line: u64,
}

/// A metric's name in its one spelling: lower case, with `_` between its words.
pub fn metric_name(text: &str) -> String {
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}

/// Whether a sheet can have ratings under this name.
pub fn can_be_rated(metric: &str) -> bool {
    !metric.is_empty() && !OTHER_COLUMNS.contains(&metric) && !REMARKS.contains(&metric)
}

/// Reads a sheet with the column `id` or `tool`, and one for each metric. `rater` is for the rows that name none.
pub fn read(bytes: &[u8], rater: Option<&str>) -> Result<Vec<Rating>, Error> {
    let no_header = || Error::at(1, "no header here; it has the column id or tool, and one for each metric");
    let sheet = Sheet::open(bytes, is_header)?.ok_or_else(no_header)?;
    let (mut header, mut ratings, mut lines) = (None, Vec::new(), BTreeMap::new());
    for row in sheet.rows() {
        if is_header(&row) {
            header = Some(Header::of(&row)?);
        } else if let Some(header) = &header {
            for rating in header.ratings(&row, rater)? {
                let key = (rating.rated.clone(), rating.metric.clone(), rating.rater.clone());
                if let Some(first) = lines.insert(key, rating.line) {
                    let problem = format!("this was rated on line {first} too; remove one, or name each one's rater");
                    return Err(Error::at(rating.line, problem));
                }
                ratings.push(rating);
            }
        } else if width(&row) > 1 && row.iter().skip(1).any(|cell| number(cell).is_some()) {
            let problem = "a rating stands above the header, as after sorting; move the header to the top";
            return Err(Error::at(line_of(&row), problem));
        }
    }
    if ratings.is_empty() {
        return Err(Error::at(1, "the sheet has no rating; fill in a number for each row and metric"));
    }
    Ok(ratings)
}

fn is_header(row: &StringRecord) -> bool {
    let is_key = |cell: &str| cell.eq_ignore_ascii_case("id") || cell.eq_ignore_ascii_case("tool");
    // A tool may be called "tool", but its row has a number or a blank.
    let is_value = |cell: &str| number(cell).is_some() || BLANKS[1..].contains(&cell.to_lowercase().as_str());
    width(row) > 1 && row.iter().any(is_key) && !row.iter().any(is_value)
}

/// The name of each column.
struct Header(Vec<String>);

impl Header {
    fn of(row: &StringRecord) -> Result<Self, Error> {
        let names: Vec<String> = row.iter().take(width(row)).map(metric_name).collect();
        match names.iter().enumerate().find(|(index, name)| !name.is_empty() && names[..*index].contains(name)) {
            Some((_, name)) => Err(Error::at(line_of(row), format!("two columns are called {name}; remove one"))),
            None => Ok(Self(names)),
        }
    }

    fn cell<'a>(&self, row: &'a StringRecord, name: &str) -> Option<&'a str> {
        row.get(self.0.iter().position(|column| column == name)?).map(unmarked).filter(|cell| !cell.is_empty())
    }

    fn ratings(&self, row: &StringRecord, rater: Option<&str>) -> Result<Vec<Rating>, Error> {
        refuse_wider(row, self.0.len())?;
        self.refuse_stray_numbers(row)?;
        let line = line_of(row);
        let mut ratings = Vec::new();
        for (metric, cell) in self.0.iter().zip(row).filter(|(name, _)| can_be_rated(name)) {
            if BLANKS.contains(&cell.to_lowercase().as_str()) {
                continue;
            }
            let value = number(cell).ok_or_else(|| {
                let remedy = "write one such as 4 or 3.5, or put remarks in a column called comment";
                Error::at(line, format!("{cell:?} in the column {metric} is not a plain number; {remedy}"))
            })?;
            let rater = self.cell(row, "rater").or(rater).ok_or_else(|| {
                Error::at(line, "nothing says who or what gave this rating; name the person or model in a column rater")
            })?;
            ratings.push(Rating { rated: self.rated(row)?, metric: metric.clone(), rater: rater.into(), value, line });
        }
        Ok(ratings)
    }

    /// The first column may be nameless, as the row numbers of pandas and R are.
    fn refuse_stray_numbers(&self, row: &StringRecord) -> Result<(), Error> {
        for (names, cell) in self.0.windows(2).zip(row.iter().skip(1)).filter(|(_, cell)| number(cell).is_some()) {
            let problem = match names[1].as_str() {
                "" => format!("{cell:?} stands in a column without a name; name the metric in the header"),
                name if REMARKS.contains(&name) && can_be_rated(&names[0]) => {
                    format!(
                        "the comment {cell:?} looks like a rating, or its decimals; write 3.5 with a point, or remove it"
                    )
                }
                _ => continue,
            };
            return Err(Error::at(line_of(row), problem));
        }
        Ok(())
    }

    fn rated(&self, row: &StringRecord) -> Result<Rated, Error> {
        let line = line_of(row);
        let whole = |column: &'static str| {
            let read = |cell: &str| {
                let problem = format!("expected a whole number, but found {cell:?}");
                let digits = cell.strip_suffix(".0").or(cell.strip_suffix(",0")).unwrap_or(cell);
                digits.parse::<u32>().map_err(|_| Error { line, column: Some(column), problem })
            };
            self.cell(row, column).map(read).transpose()
        };
        match (self.cell(row, "id"), self.cell(row, "tool")) {
            (Some(id), None) => Ok(Rated::Test(id.to_lowercase())),
            (None, Some(tool)) => Ok(Rated::Suites(Scope {
                tool: tool.to_owned(),
                subject: self.cell(row, "subject").or(self.cell(row, "benchmark")).map(str::to_owned),
                budget: whole("budget")?.map(u64::from),
                run: whole("run")?,
            })),
            _ => {
                Err(Error::at(line, "a row has either the id of a sampled test, or a tool; fill in one, or remove it"))
            }
        }
    }
}

/// With a decimal point or comma. `1,234` could be either of two numbers, and is none.
fn number(cell: &str) -> Option<f64> {
    let could_be_thousands = cell.split_once(',').is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0");
    cell.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite() && !could_be_thousands)
}

/// Ratings, averaged over their raters.
pub struct RatingMeans(HashMap<Scope, BTreeMap<String, Vec<f64>>>);

impl RatingMeans {
    /// Each rating comes with the trials that it speaks for.
    pub fn new<'a>(ratings: impl IntoIterator<Item = (Scope, &'a Rating)>) -> Self {
        let mut by_item: BTreeMap<(Scope, &str, &Rated), Vec<f64>> = BTreeMap::new();
        for (scope, rating) in ratings {
            by_item.entry((scope, &rating.metric, &rating.rated)).or_default().push(rating.value);
        }
        let mut means: HashMap<Scope, BTreeMap<String, Vec<f64>>> = HashMap::new();
        for ((scope, metric, _), values) in by_item {
            means.entry(scope).or_default().entry(metric.to_owned()).or_default().push(mean(values.into_iter()));
        }
        Self(means)
    }

    /// For each metric, the mean of all that is rated for this trial. Each rated thing counts once.
    pub fn of(&self, trial: &Trial) -> BTreeMap<String, f64> {
        let mut values: BTreeMap<&String, Vec<f64>> = BTreeMap::new();
        for (metric, means) in Scope::around(trial).filter_map(|scope| self.0.get(&scope)).flatten() {
            values.entry(metric).or_default().extend(means);
        }
        values.into_iter().map(|(metric, values)| (metric.clone(), mean(values.into_iter()))).collect()
    }
}
