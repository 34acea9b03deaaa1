//! Holds the source to the structure that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

/// A module's path, without `crate`.
type Module = Vec<String>;

/// The code of each module under a folder, without its comments and its unit tests.
fn modules(root: &str) -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
    let mut all = BTreeMap::new();
    for entry in WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let path = entry.path().strip_prefix(&root).unwrap().with_extension("");
        let mut module: Module = path.iter().map(|part| part.to_str().unwrap().to_owned()).collect();
        module.retain(|part| !["mod", "lib", "main"].contains(&part.as_str()));
        let text = fs::read_to_string(entry.path()).unwrap();
        let code = text.split("\n#[test]").next().unwrap().split("\n#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<&str> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        if !module.contains(&"tests".to_owned()) {
            all.entry(module).or_insert_with(String::new).push_str(&lines.join("\n"));
        }
    }
    all
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Every path that a module names within the crate. `a::{b, c}` gives `a::b` and `a::c`.
fn named_paths(module: &Module, code: &str) -> BTreeSet<Module> {
    let mut paths = BTreeSet::new();
    for written in captures(r"\b((?:crate|super)(?:::\w+)*(?:::\{[^}]*\})?)", code) {
        let (start, names) = written.split_once('{').unwrap_or((&written, ""));
        for name in names.trim_end_matches('}').split(',') {
            let mut path = module.clone();
            for part in start.split("::").chain(name.trim().split("::")) {
                match part {
                    "crate" => path.clear(),
                    "super" => path.truncate(path.len() - 1),
                    "" | "self" => {}
                    _ => path.push(part.to_owned()),
                }
            }
            paths.insert(path);
        }
    }
    paths
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let all = modules("src");
    let layers = captures(r"mod (\w+);", &all[&Module::new()]);
    let depth =
        |module: &Module| layers.iter().position(|layer| *layer == module[0]).unwrap_or_else(|| panic!("{module:?}"));
    for (module, code) in all.iter().filter(|(module, _)| !module.is_empty()) {
        for path in named_paths(module, code).iter().filter(|path| !path.is_empty()) {
            assert!(depth(path) >= depth(module), "{} uses {}", module.join("::"), path.join("::"));
        }
    }
}

#[test]
fn modules_in_one_folder_form_no_cycle() {
    for root in ["src", "benches/assessment"] {
        let mut uses: BTreeSet<(Module, Module)> = BTreeSet::new();
        let all = modules(root);
        for (module, code) in &all {
            for path in named_paths(module, code) {
                let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
                if let (Some(from), Some(to)) = (module.get(..=shared), path.get(..=shared)) {
                    uses.extend(all.contains_key(to).then(|| (from.to_vec(), to.to_vec())));
                }
            }
        }
        // A use that does not lead to another, or follow from one, is on no cycle.
        loop {
            let (users, used): (BTreeSet<_>, BTreeSet<_>) = uses.iter().cloned().unzip();
            let before = uses.len();
            uses.retain(|(from, to)| used.contains(from) && users.contains(to));
            if uses.len() == before {
                break;
            }
        }
        let cycles: Vec<String> =
            uses.iter().map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect();
        assert!(cycles.is_empty(), "in {root}: {cycles:#?}");
    }
}

#[test]
fn some_things_are_done_in_one_place_only() {
    let rules = [
        ("cli", r"\b(clap|indicatif|e?println!|io::stdout|io::stderr)"),
        ("sandbox", r"\b(duct::|Command::new\([^\x22])"),
        (
            "results::store",
            // After another string it is a plural, as in `counted(n, "trial", "trials")`.
            r#"(?:[^ ]|[^,] |[^"], )"((?:plan|record|generation|details|checksums)\.json|tool\.log|suite|left|trials|attempts)"\)"#,
        ),
    ];
    for (module, code) in modules("src") {
        for (owner, pattern) in rules.iter().filter(|(owner, _)| !module.join("::").starts_with(owner)) {
            assert_eq!(captures(pattern, &code), [""; 0], "in {}, but only {owner} may", module.join("::"));
        }
    }
}

#[test]
fn only_the_language_layer_tells_languages_apart() {
    let all = modules("src");
    let folders = all.keys().filter(|module| module.len() > 2 && module[0] == "language").map(|module| &module[1]);
    let languages: BTreeSet<&String> = folders.collect();
    assert!(languages.len() >= 2);
    for language in languages {
        let variant = language[..1].to_uppercase() + &language[1..];
        for (module, code) in &all {
            // The layer's own file is the list of languages.
            if module.starts_with(&["language".into(), language.clone()]) || *module == ["language"] {
                continue;
            }
            let place = module.join("::");
            assert_eq!(
                captures(&format!(r"\b({language}::|language::{language}\b|\.{language}\(\))"), code),
                [""; 0],
                "in {place}"
            );
            if place != "language::keys" {
                assert_eq!(captures(&format!(r"(::{variant})\b"), code), [""; 0], "in {place}");
            }
        }
    }
}

#[test]
fn no_two_types_have_one_name() {
    let mut homes = BTreeMap::new();
    for (module, code) in modules("src") {
        for name in captures(r"(?m)^(?:pub\S* )?(?:struct|enum|trait|type) (\w+)", &code) {
            let other = homes.insert(name.clone(), module.join("::"));
            assert_eq!(other, None, "{name} is also in {}", module.join("::"));
        }
    }
    assert!(homes.len() > 200);
}
