//! Subject files and JUGE lists, clean and broken, and the catalogue's own consistency.

use std::collections::BTreeSet;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use subjects::{Coordinates, JdkChoice, Subject, Version, catalogue};

const PLAIN: &str = "id: A-1\nclass: demo.A\nfixed:\n  sources: fixed\n";
const LIST: &str = "{\nB-1=\n{\n src=/p/src\n bin=/p/bin\n classes=(\n p.B\n )\n classpath=(/p/bin,/p/x.jar)\n}\n}\n";

/// Reads `bytes` as a file in the folder `DIR`.
fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Subject>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.yaml");
    std::fs::write(&path, bytes).unwrap();
    subjects::read(&path).map_err(|error| error.to_string().replace(folder.path().to_str().unwrap(), "DIR"))
}

#[test]
fn paths_are_relative_to_the_file() {
    let subject = &read(format!("{PLAIN}jdk: 1.8\nbuggy: {{classes: /old.jar}}")).unwrap()[0];
    assert!(
        matches!(&subject.java().unwrap().fixed, Version::Sources { sources, .. } if sources.is_absolute() && sources.ends_with("fixed"))
    );
    assert!(
        matches!(&subject.java().unwrap().buggy, Some(Version::Built { classes, .. }) if classes == Path::new("/old.jar"))
    );
    assert_eq!(subject.java().unwrap().jdk, Some(JdkChoice::Release(8)));
}

#[test]
fn a_file_saved_on_windows_is_read() {
    let text = format!("\u{feff}{}", PLAIN.replace('\n', "\r\n"));
    assert_eq!(read(&text).unwrap()[0].class, "demo.A");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16).unwrap()[0].class, "demo.A");
}

#[test]
fn each_mistake_is_refused_at_its_line() {
    for (from, to, message) in [
        ("sources", "source", "DIR/s.yaml:4: fixed: unknown field `source`, expected one of `sources`"),
        ("demo.A", "demo/A", "DIR/s.yaml:2: class: \"demo/A\" is not a class name"),
        ("A-1", "../up", "DIR/s.yaml:1: id: \"../up\" cannot be a name"),
        ("sources: fixed", "maven: a:b", "DIR/s.yaml:4: fixed.maven: \"a:b\" is not group:artifact:version"),
        ("sources: fixed", "classpath: []", "DIR/s.yaml:4: fixed: give `sources`, `classes` or `maven`"),
        ("id: ", "id:\u{a0}", "line 1 has a no-break space"),
        (PLAIN, "\n", "DIR/s.yaml: the file is empty"),
        ("  sources", "\tsources", "indent with plain spaces"),
    ] {
        let error = read(PLAIN.replace(from, to)).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_juge_list_gives_built_subjects() {
    let subject = &read(LIST).unwrap()[0];
    assert_eq!((subject.id.as_str(), subject.class.as_str()), ("B-1", "p.B"));
    assert!(
        matches!(&subject.java().unwrap().fixed, Version::Built { classpath, .. } if classpath[1] == Path::new("/p/x.jar"))
    );
}

#[test]
fn a_faulty_juge_list_is_refused() {
    assert!(read(LIST.replace("bin=", "bins=")).unwrap_err().starts_with("DIR/s.yaml:2: B-1: unknown key \"bins\""));
    let entry = &LIST[2..LIST.len() - 2];
    assert!(read(format!("{{\n{entry}{entry}}}")).unwrap_err().contains(":11: B-1 is listed twice"));
}

#[test]
fn the_catalogue_pins_every_release_and_has_a_trigger_for_every_fault() {
    let pinned = |version: &Version| match version {
        Version::Maven { artifact, .. } => (artifact.artifact.clone(), catalogue::release(artifact).unwrap()),
        other => panic!("{other:?} is not a release"),
    };
    let mut fresh = Vec::new();
    for subject in catalogue::all() {
        let (library, release) = pinned(&subject.java().unwrap().fixed);
        assert!(release.sources.is_some() && release.dependencies.iter().all(|d| catalogue::release(d).is_some()));
        if let Some(buggy) = &subject.java().unwrap().buggy {
            assert_ne!(pinned(buggy).1.jar, release.jar);
            assert!(subject.trigger.is_some(), "{}", subject.id);
            if subject.fixed_on.clone().unwrap() >= "2025-01-01".parse().unwrap() {
                fresh.push(library);
            }
        }
    }
    assert!(fresh.len() >= 10 && BTreeSet::from_iter(fresh).len() >= 5);
}

#[test]
fn a_competitions_subjects_name_their_jdk_and_leave_maven_nothing_to_choose() {
    for subject in ["sbst2022", "sbft2024"].into_iter().flat_map(|name| subjects::sets::find(name).unwrap()) {
        let Version::Maven { dependencies, .. } = &subject.java().unwrap().fixed else { panic!("{}", subject.id) };
        assert!(dependencies.lock.is_some() && subject.java().unwrap().jdk == Some(subjects::JdkChoice::Release(8)));
        assert_eq!(subject.java().unwrap().jvm_args.len(), usize::from(subject.id.as_str().starts_with("ERRORPRONE")));
    }
}

#[test]
fn a_day_is_written_in_full_and_is_in_the_calendar() {
    let is_day = |text: &str| text.parse::<subjects::Date>().is_ok();
    assert!(is_day("2024-02-29"));
    assert!(
        !["2025-02-29", "2025-1-1", "2025", "01.02.2025", "2025-01-01T00:00:00Z", "2025-01-é"].into_iter().any(is_day)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn coordinates_print_as_they_were_written(text in "[a-z][a-z.]{0,8}:[a-z][a-z-]{0,8}:[0-9][0-9.]{0,4}") {
        prop_assert_eq!(text.parse::<Coordinates>().unwrap().to_string(), text);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(list in any::<bool>(), at in 0usize..90, byte in any::<u8>()) {
        let mut bytes = if list { LIST } else { PLAIN }.as_bytes().to_vec();
        let at = at % bytes.len();
        bytes[at] = byte;
        match read(bytes) {
            Ok(subjects) => prop_assert_eq!(subjects.len(), 1),
            Err(error) => prop_assert!(error.starts_with("DIR/s.yaml")),
        }
    }
}
