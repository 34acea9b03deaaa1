//! Compares version numbers.

/// Whether the first version number in a text is below `least`. False if it has none.
pub fn is_older(text: &str, least: &str) -> bool {
    let numbers = |text: &str| -> Vec<u32> {
        let from_first = text.trim_start_matches(|c: char| !c.is_ascii_digit());
        from_first.split(|c: char| !c.is_ascii_digit()).map_while(|number| number.parse().ok()).take(2).collect()
    };
    numbers(text).len() == 2 && numbers(text) < numbers(least)
}

#[test]
fn versions_compare_by_their_numbers() {
    assert!(is_older("bubblewrap 0.4.1\n", "0.5") && is_older("3.10.0-1160.el7.x86_64", "4.14"));
    assert!(!is_older("bubblewrap 0.11.0", "0.5") && !is_older("4.14", "4.14") && !is_older("unknown", "0.5"));
}
