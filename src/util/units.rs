//! Durations and sizes, as people write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Serialize, Serializer};

subjects::deserialize_by_parsing!(Seconds, Bytes, Count, Tokens);

/// A whole number from 1, quoted or not.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub u32);

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = text.strip_suffix(".0").unwrap_or(text).parse().ok().filter(|&count| count > 0);
        count.map(Self).ok_or_else(|| format!("{text:?} is not a count; write a whole number from 1"))
    }
}

/// A number of tokens: `200000`, `200_000`, `2e5` or `200k`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tokens(pub u64);

impl FromStr for Tokens {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().to_lowercase().replace('_', "").replace('k', "e3").replace('m', "e6").parse().ok();
        let whole = number.filter(|number: &f64| (1.0..=1e15).contains(number) && number.fract() == 0.0);
        // In much of the world, 200.000 is two hundred thousand.
        let count = whole.filter(|_| !text.ends_with(".000")).map(|number| Self(number as u64));
        count.ok_or_else(|| format!("{text:?} is not a number of tokens; write a whole number from 1, as in 200000"))
    }
}

/// A whole, positive number of seconds: `90`, `90s` or `1m 30s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seconds(pub u64);

impl Seconds {
    const WEEK: u64 = 7 * 24 * 3600;

    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0)
    }
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = text.strip_suffix(".0").unwrap_or(text).parse().map(Duration::from_secs).ok();
        match plain.or_else(|| humantime::parse_duration(&text.to_lowercase()).ok()) {
            Some(time) if time.subsec_nanos() == 0 && (1..=Self::WEEK).contains(&time.as_secs()) => {
                Ok(Self(time.as_secs()))
            }
            _ => Err(format!("{text:?} is not a time from 1 second to 1 week; write whole seconds, as in 90 or 1m30s")),
        }
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s", self.0)
    }
}

/// A size with its unit: `512MiB` or `8G`. Every unit is a power of 1024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bytes(pub u64);

const UNITS: [(&str, u32); 4] = [("T", 40), ("G", 30), ("M", 20), ("K", 10)];

impl FromStr for Bytes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let upper = text.to_ascii_uppercase();
        let bare = upper.strip_suffix("IB").or(upper.strip_suffix('B')).unwrap_or(&upper);
        let size = UNITS.iter().find_map(|(unit, shift)| {
            bare.strip_suffix(unit)?.trim_end().parse::<u64>().ok()?.checked_mul(1 << shift).filter(|&size| size > 0)
        });
        size.map(Self)
            .ok_or_else(|| format!("{text:?} is not a size; write a whole number and a unit, as in 512MiB or 8GiB"))
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, shift) = UNITS.into_iter().find(|(_, shift)| self.0.trailing_zeros() >= *shift).unwrap_or(UNITS[3]);
        write!(f, "{}{unit}iB", self.0 >> shift)
    }
}

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Tokens {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// In UTC, as text that sorts.
pub fn now() -> String {
    humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string()
}

pub fn millis(time: Duration) -> u64 {
    time.as_millis() as u64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn times_and_sizes_are_read_as_people_write_them() {
        assert_eq!(["90", "90.0", "90s", "1m 30s", "1M30S"].map(str::parse), [const { Ok(Seconds(90)) }; 5]);
        assert_eq!(["8G", "8 GiB", "8gb", "8192MiB"].map(str::parse), [const { Ok(Bytes(8 << 30)) }; 4]);
        assert!(["0", "-1", "1500ms", "1,5m", "soon"].iter().all(|text| text.parse::<Seconds>().is_err()));
        assert!(["8", "0G", "1.5G", "99999999999T"].iter().all(|text| text.parse::<Bytes>().is_err()));
        assert_eq!(["200000", "200_000", "2e5", "200K", "0.2M"].map(str::parse), [const { Ok(Tokens(200_000)) }; 5]);
        assert!(["0", "-1", "1.5", "200.000", "200,000", "inf"].iter().all(|text| text.parse::<Tokens>().is_err()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_is_printed_reads_back(seconds in 1..Seconds::WEEK, count in 1u64..5000, shift in 10u32..42) {
            prop_assert_eq!(Seconds(seconds).to_string().parse(), Ok(Seconds(seconds)));
            prop_assert_eq!(Bytes(count << shift).to_string().parse(), Ok(Bytes(count << shift)));
        }
    }
}
