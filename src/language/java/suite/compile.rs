//! Compiles a suite, and counts its tests and classes from what the compiler saw.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::workspace::SuiteWorkspace;
use super::{listing, resources};
use crate::assess::{CompiledSuite, Test, UncompilableFile};
use crate::language::java::wire::compiler::{Compile, CompiledFile};
use crate::util::files::{self, Links};

const EVOSUITE_PLACEHOLDER: &str = "notGeneratedAnyTest";

/// Also notes in the workspace how each class is to be run, and lays out the suite's resources.
pub fn compile(workspace: &mut SuiteWorkspace) -> Result<CompiledSuite> {
    let mut files = run_compiler(workspace, "compiled", None)?;
    workspace.is_recompiled = recompile_for_buggy_version(workspace, &files)?;
    let mut roots = BTreeSet::new();
    for file in files.iter().filter(|file| file.errors.is_empty()) {
        workspace.styles.extend(file.styles.clone());
        roots.extend(
            file.tests
                .keys()
                .chain(file.styles.keys())
                .chain(file.concrete_classes.iter().filter(|_| workspace.has_other_engines))
                .map(|class| resources::root_of(Path::new(&file.path), class)),
        );
    }
    workspace.add_jupiter_if_inherited()?;
    workspace.lay_out_resources(&roots)?;
    listing::list_tests(workspace, &mut files)?;
    Ok(count(files))
}

/// javac copies constants into the tests that read them, so a build of the buggy version would give those tests others.
/// If the suite does not compile alike with those, as after a clash in a `switch`, it keeps the fixed ones.
fn recompile_for_buggy_version(workspace: &SuiteWorkspace, compiled: &[CompiledFile]) -> Result<bool> {
    if workspace.subject.frozen.buggy.is_none() || compiled.iter().all(|file| !file.errors.is_empty()) {
        return Ok(false);
    }
    workspace.version_change()?;
    let constants = workspace.path("constants");
    if constants.read_dir()?.next().is_none() {
        return Ok(false);
    }
    let failing = |all: &[CompiledFile]| {
        BTreeSet::from_iter(all.iter().filter(|it| !it.errors.is_empty()).map(|it| it.path.clone()))
    };
    Ok(failing(&run_compiler(workspace, "recompiled", Some(&constants))?) == failing(compiled))
}

/// The classes in `first` hide the subject's.
fn run_compiler(workspace: &SuiteWorkspace, output: &str, first: Option<&Path>) -> Result<Vec<CompiledFile>> {
    let SuiteWorkspace { host, compiler, subject, .. } = workspace;
    let inside = |path: &Path| compiler.path_inside(path);
    let output = workspace.new_writable_folder(output)?;
    let (mut reserved_classpath, tool_classpath) = workspace.compiler_classpaths();
    reserved_classpath.splice(..0, first.map(inside));
    let request = Compile {
        suite: inside(&workspace.path("sources")),
        output_jar: inside(&output.join("tests.jar")),
        reserved_classpath,
        tool_classpath,
        options: subject.frozen.parameter_names.then_some("-parameters").into_iter().collect(),
        is_built: workspace.build_settings.is_built && first.is_none(),
    };
    let limit = host.limits().suite_time;
    match compiler.ask_within(&subject.frozen.jdk, &request, limit.duration())? {
        Some(compiled) => files::open_up(&output).map(|()| compiled),
        None => {
            Ok(all_failing(&workspace.path("sources"), &format!("javac did not end within limits.suite_time, {limit}")))
        }
    }
}

/// Every source of a suite on which the compiler gave no answer.
fn all_failing(suite: &Path, error: &str) -> Vec<CompiledFile> {
    let paths = files::walk(suite, Links::Keep).flatten().map(|(path, _)| path.display().to_string());
    let failing = |path| CompiledFile { path, errors: vec![error.into()], ..CompiledFile::default() };
    paths.filter(|path| path.ends_with(".java")).map(failing).collect()
}

fn count(files: Vec<CompiledFile>) -> CompiledSuite {
    let mut suite = CompiledSuite::default();
    for file in files {
        let count: usize = file.tests.values().map(Vec::len).sum();
        // What a file that cannot be parsed was meant to be is unknown, so it counts against the tool.
        let test_class = count > 0 || !file.parses;
        suite.classes += u64::from(test_class);
        suite.total += count as u64;
        if file.errors.is_empty() {
            suite.test_warnings.extend(file.warnings);
            for (class, methods) in file.tests {
                suite.tests.extend(methods.into_iter().map(|method| Test { class: class.clone(), method }));
            }
        } else {
            suite.uncompilable.push(UncompilableFile { file: file.path, test_class, errors: file.errors });
        }
    }
    suite.tests.sort();
    suite.is_placeholder =
        !suite.tests.is_empty() && suite.tests.iter().all(|test| test.method == EVOSUITE_PLACEHOLDER);
    suite
}

#[test]
fn uncompilable_tests_count_in_the_totals_and_helpers_count_as_nothing() {
    let file = |path: &str, methods: &[&str], parses, errors: &[&str]| {
        let tests = if methods.is_empty() { serde_json::json!({}) } else { serde_json::json!({ path: methods }) };
        let fields = serde_json::json!({
            "path": path, "tests": tests, "styles": {}, "parses": parses, "errors": errors, "warnings": [],
            "concrete_classes": [], "drivers": [],
        });
        serde_json::from_value(fields).unwrap()
    };
    let suite = count(vec![
        file("Good", &["b", "a"], true, &[]),
        file("Typo", &["c"], true, &["cannot find symbol"]),
        file("Garbled", &[], false, &["';' expected"]),
        file("Helper", &[], true, &[]),
        file("BadHelper", &[], true, &["cannot find symbol"]),
    ]);
    assert_eq!((suite.classes, suite.total), (3, 3));
    assert_eq!(suite.tests.iter().map(Test::to_string).collect::<Vec<_>>(), ["Good#a", "Good#b"]);
    assert_eq!(suite.uncompilable.iter().map(|file| file.test_class).collect::<Vec<_>>(), [true, true, false]);
}
