//! Reads a source in the encoding that its project names.

use std::borrow::Cow;

use encoding_rs::Encoding;

/// `name` is spelt as Java or Python does. `None` if it is unknown.
pub fn decode<'a>(source: &'a [u8], name: &str) -> Option<Cow<'a, str>> {
    let bare = name.replace(['-', '_'], "").to_lowercase();
    // The web, and so the library, means Windows-1252 by these names. Java and Python do not.
    if ["iso88591", "latin1"].contains(&bare.as_str()) {
        return Some(encoding_rs::mem::decode_latin1(source));
    }
    let encoding = [name, &name.replace('_', "-"), &bare].iter().find_map(|it| Encoding::for_label(it.as_bytes()))?;
    Some(encoding.decode(source).0)
}

/// For a reader, with `\n` for each line end. In an encoding that is unknown, it is read as UTF-8.
pub fn source_text(source: &[u8], name: &str) -> String {
    decode(source, name).unwrap_or_else(|| String::from_utf8_lossy(source)).replace("\r\n", "\n").replace('\r', "\n")
}

#[test]
fn a_source_is_read_as_its_build_reads_it() {
    let read = |name| decode(b"\xe9\x80", name).map(Cow::into_owned);
    assert_eq!(["ISO8859_1", "latin-1", "Cp1252"].map(|name| read(name).unwrap()), ["é\u{80}", "é\u{80}", "é€"]);
    assert_eq!((decode(b"\xa4\xa2", "euc_jp").unwrap(), read("Cp037")), ("あ".into(), None));
}
