//! What a jar says of itself.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use zip::CompressionMethod;

use crate::util::files::{self, Links};

pub const MANIFEST: &str = "META-INF/MANIFEST.MF";
/// A multi-release jar has a folder here for each release of Java.
pub const VERSIONS: &str = "META-INF/versions";
/// Class files of release N have the major version N plus this.
const FIRST_MAJOR: u32 = 44;

/// The value of a main attribute in a manifest.
pub fn attribute<'a>(manifest: &'a str, name: &str) -> Option<&'a str> {
    let mut main = manifest.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
    main.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}

/// Empty if the jar has none.
pub fn manifest(jar: &Path) -> String {
    let mut bytes = Vec::new();
    let _ =
        files::open_zip(jar).and_then(|mut jar| Ok(jar.by_name(MANIFEST)?.take(1 << 20).read_to_end(&mut bytes)?));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Of the `candidates`, those whose classes a jar names, and those that they name in turn.
pub fn libraries_of<'a>(jar: &Path, mut candidates: Vec<&'a PathBuf>) -> Result<Vec<&'a PathBuf>> {
    let (mut needed, mut unread) = (Vec::new(), vec![jar]);
    while let Some(next) = unread.pop() {
        let (mut archive, mut names) = (files::open_zip(next)?, HashSet::new());
        for class in classes(next).keys() {
            let mut bytes = Vec::new();
            archive.by_name(class)?.read_to_end(&mut bytes)?;
            let words = bytes.split(|byte| !byte.is_ascii_alphanumeric() && !b"/$_".contains(byte));
            // The byte before a name is its length, which may look like a letter.
            let words = words.filter(|word| word.contains(&b'/')).flat_map(|word| [word, &word[1..]]);
            names.extend(words.map(|word| format!("{}.class", String::from_utf8_lossy(word))));
        }
        let is_named =
            |other: &mut &PathBuf| other.is_file() && classes(other).keys().any(|class| names.contains(class));
        for library in candidates.extract_if(.., is_named) {
            needed.push(library);
            unread.push(library);
        }
    }
    Ok(needed)
}

/// The classes that a jar or a folder offers for a service.
pub fn providers(entry: &Path, service: &str) -> Vec<String> {
    let name = format!("META-INF/services/{service}");
    let in_jar = || std::io::read_to_string(files::open_zip(entry).ok()?.by_name(&name).ok()?).ok();
    let text = in_jar().or_else(|| String::from_utf8(files::read(&entry.join(&name)).ok()?).ok()).unwrap_or_default();
    let classes = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
    classes.filter(|class| !class.is_empty()).map(str::to_owned).collect()
}

/// Tells a jar from a folder that joust has packed, in which nothing is compressed.
pub fn is_compressed(jar: &Path) -> Result<bool> {
    let mut jar = files::open_zip(jar)?;
    Ok((0..jar.len())
        .any(|index| jar.by_index_raw(index).is_ok_and(|it| it.compression() != CompressionMethod::Stored)))
}

fn is_class(name: &str) -> bool {
    name.ends_with(".class") && !name.starts_with("META-INF/") && !name.ends_with("module-info.class")
}

/// The class files of a jar or a folder, each with a checksum where the jar has one. None if it cannot be read.
pub fn classes(entry: &Path) -> BTreeMap<String, Option<u32>> {
    let mut found = BTreeMap::new();
    if entry.is_dir() {
        let names = files::walk(entry, Links::Keep).flatten().map(|(name, _)| name.to_string_lossy().into_owned());
        found.extend(names.filter(|name| is_class(name)).map(|name| (name, None)));
    } else if let Ok(mut jar) = files::open_zip(entry) {
        for index in 0..jar.len() {
            let file = jar.by_index_raw(index).ok().filter(|file| is_class(file.name()));
            found.extend(file.map(|file| (file.name().to_owned(), Some(file.crc32()))));
        }
    }
    found
}

/// The release of Java that most of a jar's classes need, by a sample. Many jars have a few for later ones.
pub fn needed_release(jar: &Path) -> Result<u32> {
    let mut jar = files::open_zip(jar)?;
    let names: Vec<String> = jar.file_names().filter(|name| is_class(name)).map(str::to_owned).collect();
    let mut needed = Vec::new();
    for name in names.iter().step_by(names.len() / 20 + 1) {
        let mut head = [0; 8];
        if jar.by_name(name)?.read_exact(&mut head).is_ok() {
            needed.push(u32::from(u16::from_be_bytes([head[6], head[7]])).saturating_sub(FIRST_MAJOR));
        }
    }
    needed.sort_unstable();
    Ok(needed.get(needed.len().saturating_sub(1) / 2).copied().unwrap_or_default())
}

/// Makes an unpacked multi-release jar into what this release of Java sees of it.
pub fn flatten_versions(folder: &Path, release: u32) -> Result<()> {
    let versions = folder.join(VERSIONS);
    let present: Vec<PathBuf> =
        (9..=release).map(|it| versions.join(it.to_string())).filter(|it| it.is_dir()).collect();
    present.iter().try_for_each(|version| files::link_tree(version, folder))?;
    Ok(files::remove(&versions)?)
}

/// Removes what keeps other classes out of an unpacked jar's packages, as tests and mutants are: signatures and seals.
pub fn unseal(folder: &Path) -> Result<()> {
    let Ok(bytes) = fs::read(folder.join(MANIFEST)) else { return Ok(()) };
    for entry in fs::read_dir(folder.join("META-INF"))? {
        let file = entry?.path();
        if file.extension().is_some_and(|end| ["SF", "RSA", "DSA", "EC"].iter().any(|it| end.eq_ignore_ascii_case(it)))
        {
            files::remove(&file)?;
        }
    }
    let is_seal = |line: &[u8]| line.get(..7).is_some_and(|start| start.eq_ignore_ascii_case(b"Sealed:"));
    let kept: Vec<&[u8]> = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_seal(line)).collect();
    // It may be a link to another entry's file.
    fs::remove_file(folder.join(MANIFEST))?;
    files::write(&folder.join(MANIFEST), kept.concat())
}

#[test]
fn only_the_main_section_has_main_attributes() {
    let manifest = "Manifest-Version: 1.0\r\nmulti-release: true\r\n\r\nName: a/\r\nSealed: true\r\n";
    assert_eq!((attribute(manifest, "Multi-Release"), attribute(manifest, "Sealed")), (Some("true"), None));
}
