//! Counts in sentences.

/// A count with the words that agree with it, as in `1 trial has` or `2 trials have`.
pub fn counted<N: std::fmt::Display + PartialEq + From<u8>>(count: N, one: &str, many: &str) -> String {
    format!("{count} {}", if count == N::from(1) { one } else { many })
}
