//! Reads the numbers that a metric's command has printed.

use std::collections::BTreeMap;

use scoring::ratings::metric_name;

/// For one suite.
const MAX_VALUES: usize = 100;
const FORMS: &str = "print one number, lines such as `eager 3`, or a JSON object, and all other text on stderr";

/// A lone number gets the name `metric`, and a named one `metric_NAME`. `NA` and null are no value.
pub(super) fn values(metric: &str, output: &str) -> Result<BTreeMap<String, f64>, String> {
    let named: Vec<(String, Option<f64>)> = if output.trim_start().starts_with('{') {
        let object: BTreeMap<String, Option<f64>> = serde_json::from_str(output)
            .map_err(|cause| format!("printed JSON that has more than numbers ({cause})"))?;
        object.into_iter().collect()
    } else {
        output.lines().map(str::trim).filter(|line| !line.is_empty()).map(name_and_value).collect::<Result<_, _>>()?
    };
    match named.len() {
        0 => return Err(format!("printed nothing; {FORMS}")),
        count if count > MAX_VALUES => return Err(format!("printed {count} values, and the limit is {MAX_VALUES}")),
        _ => {}
    }
    let mut values = BTreeMap::new();
    for (name, value) in named {
        let name = metric_name(&format!("{metric} {name}"));
        if values.insert(name.clone(), value).is_some() {
            return Err(format!("printed two values for {name}; print each once, for the whole suite"));
        }
    }
    Ok(values.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}

fn name_and_value(line: &str) -> Result<(String, Option<f64>), String> {
    let (name, value) = line.rsplit_once([' ', '\t', '=', ':', ',']).unwrap_or(("", line));
    // In `3,5` or `mean 3,5` the comma is a decimal mark, and in `3 5` there is no name.
    let has_number = name.split([' ', '\t', '=', ':', ',']).any(|word| word.parse::<f64>().is_ok_and(f64::is_finite));
    match value.parse::<f64>() {
        _ if has_number => Err(format!("printed {line:?}, which has two numbers; {FORMS}, with decimal points")),
        Ok(number) if number.is_finite() => Ok((name.to_owned(), Some(number))),
        _ if ["na", "nan"].contains(&value.to_lowercase().as_str()) => Ok((name.to_owned(), None)),
        _ => Err(format!("printed {line:?}; {FORMS}")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(output: &str) -> String {
        values("m", output).map_or_else(|problem| problem, |values| format!("{values:?}"))
    }

    #[test]
    fn each_form_gives_its_numbers() {
        assert_eq!(read("  2.5\r\n"), r#"{"m": 2.5}"#);
        assert_eq!(read("Eager Test: 3\nb=-1\n\nc,1e2\nd NA"), r#"{"m_b": -1.0, "m_c": 100.0, "m_eager_test": 3.0}"#);
        assert_eq!(read(r#"{"a": 1, "b": null}"#), r#"{"m_a": 1.0}"#);
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for (output, problem) in [
            ("", "printed nothing"),
            ("mean 3,5", "two numbers"),
            ("Scanning...\n3", "printed \"Scanning...\""),
            ("1\n2", "two values for m"),
            ("inf", "printed \"inf\""),
            (r#"{"a": "b"}"#, "more than numbers"),
        ] {
            assert!(read(output).contains(problem), "{}", read(output));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_number_comes_back_as_it_was_printed(number in prop::num::f64::NORMAL, separator in "[ =:,\t] ?") {
            prop_assert_eq!(values("m", &format!("a{separator}{number:e}")).unwrap()["m_a"], number);
        }
    }
}
