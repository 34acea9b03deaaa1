//! Text in a plot. The reader's fonts are unknown, so widths are those of the widest common ones.

use unicode_width::UnicodeWidthChar;

use crate::util::text::escape_line;

const FONT_SIZE: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 14.0;

/// Text in lines. Nothing is left out of it, so two names never look the same.
pub struct Label {
    pub lines: Vec<String>,
}

impl Label {
    pub fn new(text: &str) -> Self {
        Self { lines: vec![escape_line(text)] }
    }

    /// Breaks after a blank or punctuation, and inside a word only if that is too wide itself.
    pub fn wrapped(text: &str, room: f64) -> Self {
        let (mut lines, mut line) = (Vec::new(), String::new());
        for word in escape_line(text).split_inclusive([' ', '-', '_', '.', ',', '/', '$', '・']) {
            if !line.is_empty() && width(&line) + width(word) > room && width(word) <= room {
                lines.push(std::mem::take(&mut line));
            }
            for letter in word.chars() {
                if !line.is_empty() && width(&line) + letter_width(letter) > room {
                    lines.push(std::mem::take(&mut line));
                }
                line.push(letter);
            }
        }
        lines.push(line);
        Self { lines }
    }

    pub fn width(&self) -> f64 {
        self.lines.iter().map(|line| width(line)).fold(0.0, f64::max)
    }

    pub fn height(&self) -> f64 {
        LINE_HEIGHT * self.lines.len() as f64
    }
}

pub fn widest<'a>(labels: impl IntoIterator<Item = &'a Label>) -> f64 {
    labels.into_iter().map(Label::width).fold(0.0, f64::max)
}

pub fn highest<'a>(labels: impl IntoIterator<Item = &'a Label>) -> f64 {
    labels.into_iter().map(Label::height).fold(0.0, f64::max)
}

fn width(text: &str) -> f64 {
    text.chars().map(letter_width).sum()
}

fn letter_width(letter: char) -> f64 {
    let ems = match letter.width() {
        Some(0) => 0.0,
        Some(2) if letter.is_alphabetic() => 1.02,
        // Emoji, mostly.
        Some(2) => 1.3,
        _ if " .,:;'|!iIjl-ftr()[]/".contains(letter) => 0.42,
        _ if "mwMW@%&#+=<>~^".contains(letter) => 1.0,
        _ if letter.is_ascii_uppercase() => 0.8,
        _ if letter.is_ascii() => 0.65,
        _ if letter.is_uppercase() => 1.1,
        _ => 0.9,
    };
    ems * FONT_SIZE
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_name_breaks_after_its_hyphens() {
        assert_eq!(Label::wrapped("evosuite-dynamosa-archive", 130.0).lines, ["evosuite-", "dynamosa-archive"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_label_keeps_all_its_text_within_its_room(text in "[a-zW .単ж\u{301}-]{0,80}", room in 20.0..200.0) {
            let label = Label::wrapped(&text, room);
            prop_assert_eq!(label.lines.concat(), escape_line(&text));
            prop_assert!(label.width() <= room);
        }
    }
}
