//! Which of the arguments that a build gives its tests' JVM also suit a subject.

/// Options that may have their value in the next argument.
const OF_MODULES: [&str; 3] = ["--add-opens", "--add-exports", "--add-modules"];

/// Keeps system properties, and what opens the JDK. Memory is for a round's limits to set, agents are for the build's
/// own measuring, and a path of this machine leads nowhere in a sandbox.
pub(super) fn portable(arguments: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut rest = arguments.iter().map(String::as_str);
    while let Some(argument) = rest.next() {
        let (option, value) = argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value)));
        if OF_MODULES.contains(&option) {
            kept.extend(for_class_path(option, value.or_else(|| rest.next()).unwrap_or_default()));
        } else if option.starts_with("-D") && !["=/", "=file:", "${", "@{"].iter().any(|it| argument.contains(it)) {
            kept.push(argument.to_owned());
        }
    }
    kept
}

/// A project's modules run on the class path, so only the JDK's are left to name.
fn for_class_path(option: &str, value: &str) -> Vec<String> {
    let is_of_jdk = |name: &&str| name.starts_with("java.") || name.starts_with("jdk.");
    match value.split_once('=') {
        Some((package, _)) => {
            [package].into_iter().filter(is_of_jdk).map(|it| format!("{option}={it}=ALL-UNNAMED")).collect()
        }
        None => value.split(',').filter(is_of_jdk).map(|module| format!("{option}={module}")).collect(),
    }
}

#[test]
fn only_properties_and_openings_of_the_jdk_are_kept() {
    let given = "-Xmx2g --add-opens java.base/java.lang=own --add-exports=own/p=junit -javaagent:/a.jar -Dmode=a/b \
                 -Dbasedir=/home/x -Dunset=${none} --add-modules own,jdk.httpserver";
    let kept = portable(&given.split(' ').map(str::to_owned).collect::<Vec<_>>());
    assert_eq!(kept, ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-Dmode=a/b", "--add-modules=jdk.httpserver"]);
}
