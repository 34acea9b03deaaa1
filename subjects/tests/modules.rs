//! Subject files of Python modules, requirements, and the bundled modules.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use subjects::{ModuleVersion, PythonChoice, Requirement, Subject};

const PLAIN: &str = "id: fare\nmodule: shop.fare\nfixed:\n  pypi: shop==1.0\n";

/// Reads `text` as a file in the folder `DIR`, beside `needs.txt`.
fn read(text: &str, needs: impl AsRef<[u8]>) -> Result<Subject, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s.yaml"), text).unwrap();
    std::fs::write(folder.path().join("needs.txt"), needs).unwrap();
    let found = subjects::read(&folder.path().join("s.yaml"));
    found
        .map(|mut all| all.remove(0))
        .map_err(|error| error.to_string().replace(folder.path().to_str().unwrap(), "DIR"))
}

fn requirements(needs: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    let subject = read(&format!("{PLAIN}  requirements: [six, needs.txt]"), needs)?;
    let ModuleVersion::PyPi { requirements, .. } = subject.python().unwrap().fixed.clone() else {
        panic!("{subject:?}")
    };
    Ok(requirements.iter().map(Requirement::to_string).collect())
}

#[test]
fn a_release_of_python_is_not_read_as_a_decimal_number() {
    assert_eq!(
        read(&format!("{PLAIN}python: 3.20"), "").unwrap().python().unwrap().python,
        Some(PythonChoice::Release(20))
    );
}

#[test]
fn each_mistake_is_refused_at_its_line() {
    for (from, to, message) in [
        ("shop.fare", "shop/fare.py", "DIR/s.yaml:2: module: \"shop/fare.py\" is not a module's name"),
        ("shop.fare", "fare.py", "DIR/s.yaml:2: module: \"fare.py\" is not a module's name"),
        ("==1.0", ">=1.0", "DIR/s.yaml:4: fixed.pypi: shop>=1.0 is not one release; write it as shop==VERSION"),
        ("pypi: shop==1.0", "requirements: []", "DIR/s.yaml:4: fixed: give either `sources` or `pypi`"),
        ("fixed:", "python: 3.9\nfixed:", "DIR/s.yaml:3: python: Python 3.9 is too old"),
        ("fixed:", "jdk: 8\nfixed:", "DIR/s.yaml:3: unknown field `jdk`"),
    ] {
        let error = read(&PLAIN.replace(from, to), "").unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_requirements_file_is_read_as_pip_and_powershell_save_it() {
    let text = "\u{feff}# Pinned\r\nattrs==25.3.0  # via nothing\r\n\r\nrich[jupyter]>=13; python_version > '3'\r\n";
    let expected = ["six", "attrs==25.3.0", "rich[jupyter]>=13; python_version > '3'"];
    assert_eq!(requirements(text).unwrap(), expected);
    assert_eq!(requirements(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap(), expected);
}

#[test]
fn what_would_make_pip_build_or_read_something_is_no_requirement() {
    for line in ["-e .", "--index-url x", "./local", "a @ file:///a", "git+https://host/a", "a.tar.gz", "a --pre"] {
        let error = requirements(format!("attrs\n{line}")).unwrap_err();
        assert!(error.starts_with("DIR/s.yaml:5: fixed.requirements: DIR/needs.txt, line 2: "), "{error}");
    }
}

#[test]
fn each_bundled_module_is_pinned_and_has_a_trigger() {
    let (all, mut projects) = (subjects::sets::find("python").unwrap(), BTreeSet::new());
    for subject in &all {
        for version in [&subject.python().unwrap().fixed, subject.python().unwrap().buggy.as_ref().unwrap()] {
            let ModuleVersion::PyPi { release, sha256: Some(sha256), .. } = version else { panic!("{}", subject.id) };
            assert!(release.is_pinned() && sha256.len() == 64 && subject.trigger.is_some(), "{}", subject.id);
            projects.insert(release.project().to_owned());
        }
    }
    assert!(all.len() >= 8 && projects.len() >= 3);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_pinned_release_keeps_its_text_and_project(project in "[a-z][a-z0-9_-]{0,8}", version in "[0-9][0-9.]{0,4}") {
        let requirement: Requirement = format!(" {project}=={version} ").parse().unwrap();
        prop_assert_eq!(requirement.to_string(), format!("{project}=={version}"));
        prop_assert!(requirement.is_pinned() && requirement.project() == project);
    }

    #[test]
    fn no_requirement_is_an_option_a_path_or_an_address(text in "[-a1 =./:@\\\\\n]{0,6}") {
        if let Ok(requirement) = text.parse::<Requirement>() {
            let text = requirement.as_str();
            prop_assert!(!text.starts_with(['-', '.']) && !text.contains(['/', '\\', ':', '@', '\n']));
        }
    }
}
