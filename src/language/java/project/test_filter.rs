//! Which test classes a build runs, by the patterns of Maven's Surefire or of Gradle.

use std::path::Path;

use anyhow::Result;
use glob::{MatchOptions, Pattern};
use regex_lite::Regex;
use serde::Deserialize;
use subjects::TestSelection;

use crate::language::names::{self, class_of_file};
use crate::util::exit::BadInput;

/// A class must pass both pairs of lists. With nothing included, all is.
#[derive(Default, Deserialize)]
pub(super) struct TestFilter {
    /// Patterns for paths, in which `*` stays within a package.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// Those of Gradle's `filter`, for the names of classes and methods. Their `*` stands for any text.
    pub included_names: Vec<String>,
    pub excluded_names: Vec<String>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
}

enum ClassPattern {
    /// For the path without its ending.
    Glob(Pattern),
    /// For the path of the class file.
    Regex(Regex),
}

impl TestFilter {
    /// Tells by a source's path from the root of the packages whether its class is run.
    pub fn compile(&self) -> Result<impl Fn(&Path) -> bool> {
        let (negated, included): (Vec<_>, Vec<_>) = parts(&self.includes).partition(|part| part.starts_with('!'));
        // An exclusion of some methods leaves the class to run.
        let excluded =
            parts(&self.excludes).chain(negated.iter().map(|part| &part[1..])).filter(|it| !it.contains('#'));
        let excludes: Vec<ClassPattern> = excluded.map(ClassPattern::parse).collect::<Result<_>>()?;
        let includes: Vec<ClassPattern> = included.into_iter().map(ClassPattern::parse).collect::<Result<_>>()?;
        Ok(move |source: &Path| {
            let class = source.with_extension("");
            let fits = |pattern: &ClassPattern| pattern.fits(&class.to_string_lossy());
            (includes.is_empty() || includes.iter().any(fits))
                && !excludes.iter().any(fits)
                && self.passes_by_name(&class_of_file(source))
        })
    }

    /// Which tests of those classes are run.
    pub fn selection(&self) -> TestSelection {
        let negated = parts(&self.includes).filter_map(|part| part.strip_prefix('!'));
        let mut exclude = self.excluded_names.clone();
        for part in parts(&self.excludes).chain(negated).filter(|part| !part.starts_with("%regex")) {
            let (class, methods) = part.split_once('#').unwrap_or((part, "*"));
            let class = class.trim_end_matches(".java").trim_end_matches(".class").trim_start_matches("**/");
            // Any other pattern concerns whole files.
            if part.contains(['#', '$']) {
                let class = if class.is_empty() { "*".to_owned() } else { class.replace("**/", "*").replace('/', ".") };
                exclude.extend(methods.split('+').map(|method| format!("{class}.{method}")));
            }
        }
        TestSelection { include_tags: self.include_tags.clone(), exclude_tags: self.exclude_tags.clone(), exclude }
    }

    /// The patterns that choose single methods, of which joust takes the whole class.
    pub fn not_carried_over(&self) -> Vec<String> {
        let of_surefire = parts(&self.includes).filter(|part| !part.starts_with('!') && part.contains('#'));
        let by_regex = parts(&self.excludes).filter(|part| part.starts_with("%regex") && part.contains('#'));
        let is_method =
            |name: &&str| name.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(char::is_lowercase));
        let of_gradle = self.included_names.iter().map(String::as_str).filter(is_method);
        of_surefire.chain(by_regex).chain(of_gradle).map(|it| format!("the choice of methods by {it}")).collect()
    }

    fn passes_by_name(&self, class: &str) -> bool {
        let fits_if = |pattern: &String, is_method: fn(&str) -> bool| {
            let owner = pattern.rsplit_once('.').filter(|(_, last)| is_method(last)).map(|(owner, _)| owner);
            [pattern.as_str()].into_iter().chain(owner).any(|pattern| names::fits(pattern, class))
        };
        let is_included = |pattern| fits_if(pattern, |last| last == "*" || last.starts_with(char::is_lowercase));
        (self.included_names.is_empty() || self.included_names.iter().any(is_included))
            && !self.excluded_names.iter().any(|pattern| fits_if(pattern, |last| last == "*"))
    }
}

/// One entry may list several patterns.
fn parts(entries: &[String]) -> impl Iterator<Item = &str> {
    entries.iter().flat_map(|entry| entry.split(',')).map(str::trim).filter(|part| !part.is_empty())
}

impl ClassPattern {
    fn parse(text: &str) -> Result<Self> {
        let unreadable = |cause: String| {
            BadInput(format!("cannot read the build's pattern {text} for tests ({cause}); use --no-tests")).into()
        };
        let of_class = |text: &'_ str| text.split('#').next().unwrap_or_default().to_owned();
        if let Some(regex) = text.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']')) {
            let whole = format!("^(?:{})$", of_class(regex));
            return Regex::new(&whole).map(Self::Regex).map_err(|cause| unreadable(cause.to_string()));
        }
        let text = of_class(text);
        let name = [".java", ".class", ".*"].iter().find_map(|end| text.strip_suffix(end)).unwrap_or(&text);
        let steps = name.trim_start_matches('/').split(['/', '.', '\\']).map(|step| match step {
            "" | "**" => "**".to_owned(),
            _ => step.replace("**", "*"),
        });
        let glob = format!("**/{}", steps.collect::<Vec<_>>().join("/"));
        Pattern::new(&glob).map(Self::Glob).map_err(|cause| unreadable(cause.to_string()))
    }

    fn fits(&self, class: &str) -> bool {
        match self {
            Self::Glob(glob) => {
                glob.matches_with(class, MatchOptions { require_literal_separator: true, ..MatchOptions::new() })
            }
            Self::Regex(regex) => regex.is_match(&format!("{class}.class")),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn list(patterns: &[&str]) -> Vec<String> {
        patterns.iter().map(|it| it.to_string()).collect()
    }

    fn run(includes: &[&str], excludes: &[&str]) -> String {
        passing(TestFilter { includes: list(includes), excludes: list(excludes), ..TestFilter::default() })
    }

    fn passing(filter: TestFilter) -> String {
        let is_run = filter.compile().unwrap();
        let classes = ["ATest", "p/BTest", "p/slow/CTest", "p/TestD", "p/EIT"];
        classes.into_iter().filter(|it| is_run(Path::new(&format!("{it}.java")))).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn patterns_mean_what_they_mean_to_the_build() {
        assert_eq!(run(&[], &["**/*$*"]), "ATest p/BTest p/slow/CTest p/TestD p/EIT");
        assert_eq!(run(&["**/*Test.java"], &["**/slow/**"]), "ATest p/BTest");
        assert_eq!(run(&["Test*, *IT.class"], &[]), "p/TestD p/EIT");
        assert_eq!(run(&["p.*Test"], &[]), "p/BTest");
        assert_eq!(run(&["*Test, !p/slow/"], &["BTest#oneMethod"]), "ATest p/BTest");
        assert_eq!(run(&["%regex[.*(B|C)Test.*]"], &["%regex[.*slow.*]"]), "p/BTest");
        assert_eq!(run(&["**/Test**.*", "ATest#one"], &[]), "ATest p/TestD");
    }

    #[test]
    fn a_star_in_gradles_filter_goes_across_packages() {
        let named = |includes: &[&str], included: &[&str], excluded: &[&str]| {
            let (included_names, excluded_names) = (list(included), list(excluded));
            passing(TestFilter { includes: list(includes), included_names, excluded_names, ..TestFilter::default() })
        };
        assert_eq!(named(&[], &["p.*Test"], &[]), "p/BTest p/slow/CTest");
        assert_eq!(named(&[], &["p.*"], &["p.slow.*", "EIT.*", "BTest.one"]), "p/BTest p/TestD");
        assert_eq!(named(&["**/*Test*"], &["ATest.one*", "*IT"], &[]), "ATest");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_class_fits_its_own_name_in_each_spelling(steps in prop::collection::vec("[A-Z][a-z$]{0,3}", 1..4)) {
            let path = steps.join("/");
            for pattern in [path.clone(), steps.join("."), format!("{path}.java"), format!("**/{path}.class")] {
                let parsed = ClassPattern::parse(&pattern).unwrap();
                let longer = format!("{path}x");
                prop_assert!(parsed.fits(&path) && !parsed.fits(&longer));
            }
        }
    }
}
