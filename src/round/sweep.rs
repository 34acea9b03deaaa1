//! Expands a tool's grid of parameters into variants.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::language::KeyProblem;
use crate::tool::{Parameter, ToolDescription, Variant};
use crate::util::files;
use crate::util::units::Count;

const MAX_VARIANTS: u64 = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a sweep, as in {grid: {NAME: [VALUE, VALUE]}}")]
pub struct SweepEntry {
    grid: BTreeMap<Parameter, Vec<String>>,
    #[serde(default)]
    default: BTreeMap<Parameter, String>,
    sample: Option<Count>,
    #[serde(default)]
    seed: u64,
}

/// For each parameter, the index of a value.
type Point = Vec<usize>;

impl SweepEntry {
    /// The default comes first.
    pub fn expand(&self, tool: &ToolDescription) -> Result<Vec<ToolDescription>, KeyProblem> {
        self.check(tool).map_err(|problem| (".sweep.grid", problem))?;
        let default = self.default_point().map_err(|problem| (".sweep.default", problem))?;
        let size = self.grid.values().fold(1_u64, |size, values| size.saturating_mul(values.len() as u64));
        let wanted = self.sample.as_ref().map_or(size, |sample| size.min(sample.0.into()));
        if !(2..=MAX_VARIANTS).contains(&wanted) {
            let remedy = "change the grid, or the size of `sample`";
            return Err((".sweep", format!("that makes {wanted} variant(s), not from 2 to {MAX_VARIANTS}; {remedy}")));
        }
        // A larger sample with the same seed begins with the smaller one, so a round can grow.
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut others = BTreeSet::new();
        while others.len() as u64 + 1 < wanted {
            let point: Point = self.grid.values().map(|values| random.u64(..values.len() as u64) as usize).collect();
            others.extend((point != default).then_some(point));
        }
        [&default].into_iter().chain(&others).map(|point| self.variant(tool, point, *point == default)).collect()
    }

    fn check(&self, tool: &ToolDescription) -> Result<(), String> {
        let mut variables = BTreeSet::new();
        for (name, values) in &self.grid {
            if values.is_empty() || values.iter().any(|value| value.contains('\0')) {
                return Err(format!("{name} has no values, or one with a NUL; write it as {name}: [VALUE, VALUE]"));
            }
            if values.iter().map(|value| value.to_lowercase()).collect::<BTreeSet<_>>().len() < values.len() {
                return Err(format!("{name} has a value twice; remove one"));
            }
            if !variables.insert(name.variable()) {
                return Err(format!("{name} and another would both be {}; rename one", name.variable()));
            }
            if let Some(builtin) = tool.builtin() {
                values.iter().try_for_each(|value| builtin.check_parameter(name.as_str(), value))?;
            }
        }
        Ok(())
    }

    fn default_point(&self) -> Result<Point, String> {
        if let Some(name) = self.default.keys().find(|name| !self.grid.contains_key(name)) {
            return Err(format!("{name} is not in the grid; add it there, or remove it here"));
        }
        let index = |(name, values): (&Parameter, &Vec<String>)| {
            let wanted = self.default.get(name).unwrap_or(&values[0]);
            let found = values.iter().position(|value| value == wanted);
            found.ok_or_else(|| format!("{name} is never {wanted}; choose from {}", values.join(", ")))
        };
        self.grid.iter().map(index).collect()
    }

    fn variant(&self, tool: &ToolDescription, point: &Point, default: bool) -> Result<ToolDescription, KeyProblem> {
        let parameters: BTreeMap<Parameter, String> =
            self.grid.iter().zip(point).map(|((name, values), &index)| (name.clone(), values[index].clone())).collect();
        let values: Vec<&str> = parameters.values().map(String::as_str).collect();
        let readable = format!("{}+{}", tool.name, values.join("+")).parse().ok();
        let name = match readable.filter(|_| !values.concat().contains('+')) {
            Some(name) => name,
            None => format!("{}+{}", tool.name, &files::fingerprint(&parameters)[..10])
                .parse()
                .map_err(|_| (".name", "this name leaves no room for a variant's; shorten it".to_owned()))?,
        };
        Ok(ToolDescription {
            name,
            variant: Some(Variant { of: tool.name.clone(), default, parameters }),
            ..tool.clone()
        })
    }
}

#[test]
fn a_sample_holds_the_default_and_any_smaller_sample() {
    let names = |more: &str| -> Vec<String> {
        let text = format!(r#"{{"grid": {{"a": ["1", "2", "3"], "b": ["x", "y"]}}, "default": {{"a": "2"}}{more}}}"#);
        let language = crate::language::of(crate::language::USUAL);
        let tool = ToolDescription::new(
            "t".parse().unwrap(),
            crate::tool::ToolKind::Wrapper,
            None,
            language,
            Default::default(),
        )
        .unwrap();
        let variants = serde_json::from_str::<SweepEntry>(&text).unwrap().expand(&tool).unwrap();
        variants.iter().map(|variant| variant.name.to_string()).collect()
    };
    assert_eq!(names(""), ["t+2+x", "t+1+x", "t+1+y", "t+2+y", "t+3+x", "t+3+y"]);
    let [few, more] = [3, 5].map(|size| names(&format!(r#", "sample": "{size}""#)));
    assert_eq!((few.len(), more.len(), few[0].as_str()), (3, 5, "t+2+x"));
    assert!(few.iter().all(|name| more.contains(name)));
    assert!((1..9).any(|seed| names(&format!(r#", "sample": "3", "seed": {seed}"#)) != few));
}
