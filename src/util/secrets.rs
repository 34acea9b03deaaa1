//! The files that no results folder may store.

use std::path::Path;

use tracing::warn;

use super::text::escape_line;

/// Files in which other programs keep passwords.
const OF_PASSWORDS: [&str; 5] = [".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials"];

/// Whether a file under `root` is one for secrets, as `.env` is. It then warns that the file is left out.
pub fn is_withheld(root: &Path, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_example = [".example", ".sample", ".template", ".dist"].iter().any(|end| name.ends_with(end));
    let is_secret =
        name.ends_with(".env") || name.starts_with(".env.") && !is_example || OF_PASSWORDS.contains(&&*name);
    let is_installed = file.iter().any(|part| part == "site-packages" || part == "node_modules");
    // A folder of this name is a virtual environment.
    let is_withheld = is_secret && !is_installed && !root.join(file).is_dir();
    if is_withheld {
        warn!(
            once = true,
            "{} is left out, since it may hold secrets and would be stored with the results; a tool's other settings \
             belong in its `env`",
            escape_line(&root.join(file).display().to_string())
        );
    }
    is_withheld
}

/// A guess, from the name of a setting and its value.
pub fn looks_like_key(name: &str, value: &str) -> bool {
    let value = value.trim().trim_start_matches("Bearer ");
    let is_token = value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_graphic()) && !value.starts_with('/');
    let has_known_start = ["sk-", "sk_", "hf_", "gsk_", "xai-", "AIza", "ghp_"].iter().any(|it| value.starts_with(it));
    let is_named_so = ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|it| name.to_uppercase().ends_with(it));
    is_token && (has_known_start || is_named_so)
}
