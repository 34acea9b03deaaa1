//! The size of a suite, from the text of its sources.

use super::tokens::{Token, TokenKind, tokens};
use crate::language::SuiteSize;

/// Of one file.
pub fn suite_size(source: &str) -> SuiteSize {
    let code: Vec<Token> = tokens(source).filter(|token| token.kind != TokenKind::Comment).collect();
    let breaks_between = code.windows(2).filter(|pair| source[pair[0].span.end..pair[1].span.start].contains('\n'));
    let breaks_inside: usize = code.iter().map(|token| token.text.matches('\n').count()).sum();
    SuiteSize {
        lines: (usize::from(!code.is_empty()) + breaks_between.count() + breaks_inside) as u64,
        assertions: (1..code.len().saturating_sub(1)).filter(|&at| is_assertion(&code[..at], &code[at..])).count()
            as u64,
        ignore_annotations: (0..code.len()).filter(|&at| is_ignore_annotation(&code[at..])).count() as u64,
    }
}

/// Whether one begins at the first token. Its name may have a package.
fn is_ignore_annotation(from: &[Token]) -> bool {
    let name = from
        .chunks_exact(2)
        .enumerate()
        .take_while(|(index, pair)| pair[0].text == if *index == 0 { "@" } else { "." });
    name.last().is_some_and(|(_, pair)| ["Ignore", "Disabled"].contains(&pair[1].text))
}

/// Whether one begins at the first of `from`, which has another token after it.
fn is_assertion(before: &[Token], from: &[Token]) -> bool {
    let (previous, name, next) = (&before[before.len() - 1], from[0].text, from[1].text);
    let begins_with = |word| name.strip_prefix(word).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase));
    match name {
        "assert" => true,
        // As in `@Test(expected = ...)`.
        "expected" => {
            let mut opening = before.iter().rev().skip_while(|token| !["(", ";", "{"].contains(&token.text));
            next == "=" && opening.nth(1).is_some_and(|token| token.text == "Test")
        }
        _ if next == "(" && (name == "fail" || begins_with("assert") || begins_with("verify")) => {
            // A declaration has a type before its name.
            let is_type = previous.kind == TokenKind::Word && !["return", "else", "do"].contains(&previous.text);
            !is_type && previous.text != "]"
        }
        _ => false,
    }
}

#[test]
fn assertions_are_calls_and_lines_have_code() {
    let source = r#"import static org.junit.Assert.assertEquals;

        /* assertTrue(a);
         */ class T {
            // fail();
            void assertSame(int a) { assert a > 0; int expected = 1; assertion("fail()"); }
            @Test(timeout = 1, expected = E.class) void a() { Assert.assertEquals(1, 1); }
            @Ignore @org.junit.jupiter.api.Disabled("@Ignore") @Test void b() { assertThrows(E.class, () -> fail()); if (a) b(); else verify(mock).run(); }
        }"#;
    assert_eq!(suite_size(source), SuiteSize { lines: 6, assertions: 6, ignore_annotations: 2 });
    assert_eq!(suite_size("// none"), SuiteSize::default());
}
