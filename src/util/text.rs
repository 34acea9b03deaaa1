//! Makes text from contestants safe to show.

/// Writes each character that a terminal would obey as an escape sequence. The result is one line.
pub fn escape_line(text: &str) -> String {
    let obeyed = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars().map(|c| if obeyed(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Like [`escape_line`], but keeps the line ends.
pub fn escape_lines(text: &str) -> String {
    text.lines().map(|line| escape_line(&line.replace('\t', "    ")) + "\n").collect()
}

#[test]
fn escape_codes_are_spelt_out() {
    assert_eq!(escape_line("a\x1b[2Jb\r\n\u{9b}\u{202e}é"), "a\\u{1b}[2Jb\\r\\n\\u{9b}\\u{202e}é");
}
