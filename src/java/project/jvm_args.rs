//! Which of the arguments that a build gives its tests' JVM also suit a subject.

/// Options that may have their value in the next argument.
const OF_MODULES: [&str; 2] = ["--add-opens", "--add-exports"];

/// Keeps system properties, and what opens the JDK. Memory is for a round's limits to set, agents are for the build's
/// own measuring, and a path of this machine leads nowhere in a sandbox.
pub(super) fn portable(arguments: &[String]) -> Vec<String> {
    let mut joined = Vec::new();
    let mut rest = arguments.iter();
    while let Some(argument) = rest.next() {
        let value = OF_MODULES.contains(&argument.as_str()).then(|| rest.next()).flatten();
        joined.push(value.map_or(argument.clone(), |value| format!("{argument}={value}")));
    }
    joined.retain(|argument| {
        let opens = OF_MODULES.iter().any(|it| argument.starts_with(it)) && argument.ends_with("=ALL-UNNAMED");
        let is_property =
            argument.starts_with("-D") && !["=/", "=file:", "${", "@{"].iter().any(|it| argument.contains(it));
        opens || is_property || argument == "--enable-preview"
    });
    joined
}

#[test]
fn only_properties_and_openings_are_kept() {
    let given = "-Xmx2g --add-opens java.base/java.lang=ALL-UNNAMED --add-exports=own/p=junit -javaagent:/a.jar -Dmode=a/b \
                 -Dbasedir=/home/x -Dunset=${none} --enable-preview";
    let kept = portable(&given.split(' ').map(str::to_owned).collect::<Vec<_>>());
    assert_eq!(kept, ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-Dmode=a/b", "--enable-preview"]);
}
