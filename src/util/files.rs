//! Files and folder trees: checksums, copies, archives and atomic writes.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const MAX_READ: u64 = 512 << 20;
const MAX_UNPACKED: u64 = 32 << 30;

/// What a walk does at a symbolic link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

/// Everything under `root` with its relative path, parents first and in a fixed order.
pub fn walk(root: &Path, links: Links) -> impl Iterator<Item = Result<(PathBuf, DirEntry)>> {
    WalkDir::new(root).min_depth(1).follow_links(links == Links::Follow).sort_by_file_name().into_iter().map(
        move |entry| {
            let entry = entry?;
            Ok((entry.path().strip_prefix(root)?.to_owned(), entry))
        },
    )
}

pub fn checksum(file: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    ensure!(!file.metadata().is_ok_and(|found| !found.is_file()), "{} is not a regular file", file.display());
    File::open(file).and_then(|mut file| io::copy(&mut file, &mut hasher)).with_context(|| cannot("read", file))?;
    Ok(hex::encode(hasher.finalize()))
}

pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The checksum of a value's JSON form.
pub fn fingerprint(value: &impl Serialize) -> String {
    digest(&serde_json::to_vec(value).expect("joust's values have a JSON form"))
}

/// The checksum of each file of a tree. A missing tree is empty, since archives and version control drop empty folders.
pub fn checksums(root: &Path) -> Result<BTreeMap<String, String>> {
    let mut listing = BTreeMap::new();
    for item in walk(root, Links::Keep).filter(|_| root.exists()) {
        let (relative, entry) = item?;
        if !entry.file_type().is_dir() {
            let sum = if entry.file_type().is_file() { checksum(entry.path())? } else { "not a regular file".into() };
            listing.insert(relative.to_string_lossy().into_owned(), sum);
        }
    }
    Ok(listing)
}

/// Lays the tree `from` over `to`. `place` puts each regular file; links stay links, and are never written through.
pub fn overlay(from: &Path, to: &Path, place: impl FnMut(&Path, &Path, &Path) -> io::Result<()>) -> Result<()> {
    overlay_part(from, to, |_| true, place)
}

/// It does not enter a folder that is not wanted.
pub fn overlay_part(
    from: &Path,
    to: &Path,
    is_wanted: impl Fn(&Path) -> bool,
    mut place: impl FnMut(&Path, &Path, &Path) -> io::Result<()>,
) -> Result<()> {
    fs::create_dir_all(to).with_context(|| cannot("create", to))?;
    let entries = WalkDir::new(from).min_depth(1).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.path().strip_prefix(from).is_ok_and(&is_wanted)) {
        let entry = entry?;
        let relative = entry.path().strip_prefix(from)?.to_owned();
        let (target, kind) = (to.join(&relative), entry.file_type());
        let mut step = || match fs::symlink_metadata(&target) {
            Ok(there) if there.is_dir() && kind.is_dir() => Ok(()),
            there => {
                if there.is_ok() {
                    remove(&target)?;
                }
                if kind.is_dir() {
                    fs::create_dir(&target)
                } else if kind.is_symlink() {
                    symlink(fs::read_link(entry.path())?, &target)
                } else {
                    place(entry.path(), &target, &relative)
                }
            }
        };
        step().with_context(|| cannot("copy", entry.path()))?;
    }
    Ok(())
}

/// Copies a file, and makes the folders above the copy.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let parent = to.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(parent).and_then(|()| fs::copy(from, to).map(drop)).with_context(|| cannot("copy", from))
}

/// Copies the files of a [`listing`] into a folder, which it makes even if there are none.
pub fn copy_listing(listing: &BTreeMap<PathBuf, PathBuf>, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    listing.iter().try_for_each(|(relative, file)| copy(file, &to.join(relative)))
}

/// The regular files of some trees, by their relative paths, with links followed. A missing tree is empty. Of two files
/// with one path, that of the earlier tree counts.
pub fn listing(roots: &[impl AsRef<Path>]) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let mut found = BTreeMap::new();
    for root in roots.iter().map(AsRef::as_ref).filter(|root| root.is_dir()) {
        for item in walk(root, Links::Follow) {
            let (relative, entry) = item.with_context(|| cannot("read", root))?;
            if entry.file_type().is_file() {
                found.entry(relative).or_insert(entry.into_path());
            }
        }
    }
    Ok(found)
}

/// The files of a tree that another lacks, or has with other contents, as [`listing`] gives them.
pub fn differing(root: &Path, other: &Path) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let (own, others) = (checksums(root)?, checksums(other)?);
    let names = own.into_iter().filter(|(name, sum)| others.get(name) != Some(sum));
    Ok(names.map(|(name, _)| (name.clone().into(), root.join(name))).collect())
}

pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    overlay(from, to, |source, target, _| fs::copy(source, target).map(drop))
}

/// Lays `from` over `to` with hard links, for trees whose files are replaced and never written to.
pub fn link_tree(from: &Path, to: &Path) -> Result<()> {
    // Some file systems have no hard links.
    overlay(from, to, |source, target, _| fs::hard_link(source, target).or_else(|_| fs::copy(source, target).map(drop)))
}

/// Removes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(there) if there.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Lets the sandbox's user read a tree, whatever the umask was.
pub fn open_up(root: &Path) -> Result<()> {
    for entry in WalkDir::new(root) {
        let entry = entry?;
        if !entry.file_type().is_symlink() {
            fs::set_permissions(entry.path(), Permissions::from_mode(plain_mode(&entry.metadata()?)))?;
        }
    }
    Ok(())
}

/// The only two modes that joust keeps.
pub fn plain_mode(metadata: &fs::Metadata) -> u32 {
    if metadata.is_dir() || metadata.permissions().mode() & 0o111 != 0 { 0o755 } else { 0o644 }
}

/// Writes what `keep` accepts of a tree as a zip file, whose bytes depend only on names, contents and run bits.
pub fn pack(root: &Path, archive: &Path, links: Links, keep: impl Fn(&Path) -> bool) -> Result<()> {
    let mut zip = ZipWriter::new(BufWriter::new(File::create(archive)?));
    for item in walk(root, links) {
        let (relative, entry) = item?;
        if !keep(&relative) {
            continue;
        }
        let name = relative.to_str().with_context(|| format!("{}: the name is not UTF-8", entry.path().display()))?;
        let metadata = entry.metadata()?;
        // Stored, not deflated: the checksum must not depend on a compressor's version.
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .unix_permissions(plain_mode(&metadata))
            .large_file(metadata.len() >= u64::from(u32::MAX));
        if metadata.is_dir() {
            zip.add_directory(name, options)?;
        } else if metadata.is_symlink() {
            zip.add_symlink(name, fs::read_link(entry.path())?.to_string_lossy(), options)?;
        } else if metadata.is_file() {
            zip.start_file(name, options)?;
            io::copy(&mut File::open(entry.path()).with_context(|| cannot("read", entry.path()))?, &mut zip)?;
        }
    }
    Ok(zip.finish()?.flush()?)
}

/// Extracts an archive. Links are made last, so that nothing is written through one.
pub fn unpack(archive: &Path, to: &Path) -> Result<()> {
    let mut zip = open_zip(archive)?;
    let (mut links, mut total) = (Vec::new(), 0_u64);
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        let size = entry.size();
        total = total.saturating_add(size);
        ensure!(total <= MAX_UNPACKED, "it holds over {} GiB", MAX_UNPACKED >> 30);
        let Some(target) = entry.enclosed_name().map(|name| to.join(name)) else { continue };
        fs::create_dir_all(if entry.is_dir() { &target } else { target.parent().unwrap_or(to) })?;
        // Old releases of Maven set every bit of the mode, which `is_symlink` mistakes for a link.
        if entry.unix_mode().is_some_and(|mode| mode & libc::S_IFMT == libc::S_IFLNK) {
            links.push((io::read_to_string(&mut entry)?, target));
        } else if !entry.is_dir() {
            io::copy(&mut entry.by_ref().take(size), &mut File::create(&target)?)?;
            if entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0) {
                fs::set_permissions(&target, Permissions::from_mode(0o755))?;
            }
        }
    }
    Ok(links.into_iter().try_for_each(|(destination, link)| symlink(destination, link))?)
}

pub fn open_zip(archive: &Path) -> Result<ZipArchive<BufReader<File>>> {
    let file = File::open(archive).with_context(|| cannot("read", archive))?;
    ZipArchive::new(BufReader::new(file)).with_context(|| format!("{} is not a jar or zip file", archive.display()))
}

/// The source in an archive whose name ends in `path` and is shortest, if both are there.
pub fn read_source(archive: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    const MAX_SOURCE: u64 = 8 << 20;
    let Some(mut archive) = archive.exists().then(|| open_zip(archive)).transpose()? else { return Ok(None) };
    let found = archive.file_names().filter(|name| Path::new(name).ends_with(path)).min_by_key(|name| name.len());
    let Some(name) = found.map(str::to_owned) else { return Ok(None) };
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut io::Read::take(archive.by_name(&name)?, MAX_SOURCE), &mut bytes)?;
    Ok(Some(bytes))
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let parent = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(parent).and_then(|()| fs::write(path, bytes)).with_context(|| cannot("write", path))
}

pub fn write_program(path: &Path, text: &str) -> Result<()> {
    write(path, text)?;
    fs::set_permissions(path, Permissions::from_mode(0o755)).with_context(|| cannot("write", path))
}

/// An absolute path without links, as far as it exists yet.
pub fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let resolved = |above: &Path| {
        Some(above.canonicalize().ok()?.components().chain(path.strip_prefix(above).ok()?.components()).collect())
    };
    path.ancestors().find_map(resolved).unwrap_or(path.clone())
}

/// What becomes of a file that is there already.
#[derive(Clone, Copy)]
pub enum Existing {
    Replace,
    Keep,
}

/// Writes a file so that a reader, even after a crash, finds it whole or not at all. `drafts` is on the same disk.
pub fn place(
    drafts: &Path,
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    if matches!(existing, Existing::Keep) && path.exists() {
        return Ok(());
    }
    let attempt = || -> io::Result<()> {
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(drafts)?;
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        match existing {
            Existing::Replace => file.persist(path).map(drop).map_err(|failure| failure.error),
            Existing::Keep => file
                .persist_noclobber(path)
                .map(drop)
                .or_else(|failure| if path.exists() { Ok(()) } else { Err(failure.error) }),
        }
    };
    attempt().with_context(|| cannot("write", path))
}

/// Writes a file for the user. If that fails, as on a full disk, an earlier one stays as it was.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let (target, earlier) = (real(path), path.metadata().ok());
    // A pipe or a device cannot be replaced.
    if earlier.as_ref().is_some_and(|file| !file.is_file()) {
        return write(path, bytes);
    }
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder).with_context(|| cannot("write", path))?;
    place(folder, &target, Existing::Replace, |file| {
        earlier.map_or(Ok(()), |earlier| file.set_permissions(earlier.permissions()))?;
        file.write_all(bytes.as_ref())
    })
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, serde_json::to_string_pretty(value)? + "\n")
}

/// Reads a file of joust's own, which may have come from anywhere.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let found = path.metadata().with_context(|| cannot("read", path))?;
    ensure!(
        found.is_file() && found.len() <= MAX_READ,
        "{} is not a file of up to {} MiB",
        path.display(),
        MAX_READ >> 20
    );
    fs::read(path).with_context(|| cannot("read", path))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&read(path)?).with_context(|| format!("{} is damaged", path.display()))
}

/// The bytes in a tree's files.
pub fn size(root: &Path) -> Result<u64> {
    walk(root, Links::Keep)
        .map(|item| Ok(item?.1.metadata().map(|file| if file.is_file() { file.len() } else { 0 })?))
        .sum()
}

pub fn cannot(verb: &str, path: &Path) -> String {
    format!("cannot {verb} {}", path.display())
}

#[test]
fn an_entry_with_every_mode_bit_set_is_a_plain_file() {
    let folder = tempfile::tempdir().unwrap();
    let (tree, archive) = (folder.path().join("tree"), folder.path().join("old.jar"));
    write(&tree.join("pom.xml"), "text").unwrap();
    pack(&tree, &archive, Links::Keep, |_| true).unwrap();
    let mut bytes = fs::read(&archive).unwrap();
    let directory = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[directory + 40..directory + 42].fill(0xff);
    write(&archive, bytes).unwrap();
    unpack(&archive, &folder.path().join("out")).unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("out/pom.xml")).unwrap(), "text");
}
