//! Recognises what a JVM or javac says of a class file that is too new.

use regex_lite::Regex;

/// Class files of JDK 8 have this version, and each release adds one.
const JDK_8: u32 = 52;

/// `otherwise` is the remedy beside compiling for the older JDK.
pub fn too_new(text: &str, otherwise: &str) -> Option<(String, String)> {
    let pattern = Regex::new(
        r"(?:class file version|major\.minor version|has wrong version) (\d{2,3})\.\d+(?:.*(?:up to|should be) (\d{2,3})\.0)?",
    );
    let found = pattern.expect("the pattern is valid").captures(text)?;
    let release = |group| Some((found.get(group)?.as_str().parse::<u32>().ok()? + 8).saturating_sub(JDK_8));
    let older = release(2).map_or("an older one".to_owned(), |release| format!("JDK {release}"));
    let flag = release(2).map_or(String::new(), |release| format!(" (javac --release {release})"));
    let cause = format!("A class file is too new: it is for JDK {}, and this is {older}.", release(1)?);
    Some((cause, format!("compile it for this JDK{flag}, or {otherwise}")))
}
