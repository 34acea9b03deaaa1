//! Cuts Java source into tokens. It takes any text, since a suite need not compile.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// A name, a keyword or a number.
    Word,
    /// A string, a text block or a character.
    Literal,
    Comment,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// In bytes.
    pub span: Range<usize>,
}

pub fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = source;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let (kind, length) = first_token(rest)?;
        let (start, text) = (source.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        Some(Token { kind, text, span: start..start + length })
    })
}

/// With its length.
fn first_token(text: &str) -> Option<(TokenKind, usize)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let line = || text.find(['\n', '\r']).unwrap_or(text.len());
    Some(match text.chars().next()? {
        '/' if text.starts_with("//") => (TokenKind::Comment, line()),
        '/' if text.starts_with("/*") => (TokenKind::Comment, text[2..].find("*/").map_or(text.len(), |end| end + 4)),
        '"' if text.starts_with("\"\"\"") => (TokenKind::Literal, quoted(text, 3)),
        '"' | '\'' => (TokenKind::Literal, quoted(text, 1)),
        '-' if text.starts_with("->") => (TokenKind::Sign, 2),
        first if is_word(first) => (TokenKind::Word, text.find(|c| !is_word(c)).unwrap_or(text.len())),
        first => (TokenKind::Sign, first.len_utf8()),
    })
}

/// The length of a literal that opens with so many quotes. Only a text block goes on past its line.
fn quoted(text: &str, quotes: usize) -> usize {
    let mut inside = text.char_indices().skip(quotes);
    while let Some((index, next)) = inside.next() {
        match next {
            '\\' => drop(inside.next()),
            '\n' | '\r' if quotes == 1 => return index,
            _ if text[index..].starts_with(&text[..quotes]) => return index + quotes,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn what_is_in_a_literal_or_comment_stays_there() {
        let source = "a->b /*/ \" */ '\"' \"\\\"//\" \"\"\"\n\"x\"\n\"\"\" \"open\né // end";
        let texts: Vec<&str> = tokens(source).map(|token| token.text).collect();
        assert_eq!(
            texts,
            ["a", "->", "b", "/*/ \" */", "'\"'", "\"\\\"//\"", "\"\"\"\n\"x\"\n\"\"\"", "\"open", "é", "// end"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_blanks_lie_between_tokens(source in "[aé€\"'/*\\\\>\n -]{0,24}") {
            let mut end = 0;
            for token in tokens(&source) {
                prop_assert!(source[end..token.span.start].trim().is_empty() && !token.text.is_empty());
                prop_assert_eq!(&source[token.span.clone()], token.text);
                end = token.span.end;
            }
            prop_assert!(source[end..].trim().is_empty());
        }
    }
}
