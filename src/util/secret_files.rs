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
