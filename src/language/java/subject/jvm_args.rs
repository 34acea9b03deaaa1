//! A subject's arguments for JVMs, in which `{jar:PATTERN}` stands for a jar of its class path.

use anyhow::Result;
use wildmatch::WildMatch;

use crate::util::exit::refuse;

const OPENING: &str = "{jar:";

/// `classpath` has the name of each jar, and the path at which the JVM sees it.
pub fn expand(argument: &str, classpath: &[(&str, &str)]) -> Result<String> {
    let Some((before, rest)) = argument.split_once(OPENING) else { return Ok(argument.to_owned()) };
    let Some((pattern, after)) = rest.split_once('}') else {
        refuse!("jvm_args: {argument} lacks the }} that ends {OPENING}");
    };
    // joust writes an underscore for each unusual sign in the name of a jar that a subject file lists.
    let matchers =
        [pattern.to_owned(), pattern.replace(|c: char| !c.is_ascii_alphanumeric() && !".-*?".contains(c), "_")];
    let fits = |(name, _): &&(&str, &str)| matchers.iter().any(|pattern| WildMatch::new(pattern).matches(name));
    match classpath.iter().filter(fits).collect::<Vec<_>>()[..] {
        [(_, jar)] => Ok(format!("{before}{jar}{}", expand(after, classpath)?)),
        ref found => {
            let names: Vec<&str> = classpath.iter().map(|(name, _)| *name).collect();
            refuse!("jvm_args: {pattern} fits {} jars, not one; choose among {}", found.len(), names.join(", "))
        }
    }
}

/// For `JAVA_TOOL_OPTIONS`, which takes quotes.
pub fn joined(arguments: &[String]) -> String {
    let quoted = |argument: &String| {
        let plain = !argument.contains(|c: char| c.is_whitespace() || "'\"".contains(c));
        if plain { argument.clone() } else { format!("'{}'", argument.replace('\'', "'\"'\"'")) }
    };
    arguments.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_pattern_names_exactly_one_jar() {
    let classpath = [("javac-9_181.jar", "/lib/javac-9_181.jar"), ("java-diff.jar", "/lib/java-diff.jar")];
    let expanded = expand("-Xbootclasspath/p:{jar:javac-9+181.jar}:{jar:*diff*}", &classpath);
    assert_eq!(expanded.unwrap(), "-Xbootclasspath/p:/lib/javac-9_181.jar:/lib/java-diff.jar");
    for (argument, problem) in [("{jar:java*}", "fits 2 jars"), ("{jar:x}", "fits 0 jars"), ("{jar:x", "lacks the }")] {
        assert!(expand(argument, &classpath).unwrap_err().to_string().contains(problem));
    }
}
