//! The names of classes and modules, and patterns for them.

use std::path::Path;

use wildmatch::WildMatch;

/// Without its package.
pub fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// The class that a source or class file is named after, given its path from the root of the packages.
pub fn class_of_file(file: &Path) -> String {
    file.with_extension("").to_string_lossy().replace('/', ".")
}

/// By the class's full or simple name. `*` and `?` are wildcards.
pub fn fits(pattern: &str, class: &str) -> bool {
    let matcher = WildMatch::new(pattern.trim());
    matcher.matches(class) || matcher.matches(simple_name(class))
}

#[test]
fn a_pattern_is_for_the_whole_of_either_name() {
    let fitting = ["Till*", "shop.*Test", " TillTest", "Till", "hop.*"].map(|pattern| fits(pattern, "shop.TillTest"));
    assert_eq!(fitting, [true, true, true, false, false]);
}
