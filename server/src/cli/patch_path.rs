//! The file name in a diff header. `patch` and `git apply` reject absolute names, `..` and symlinks.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

pub(super) struct PatchPath {
    /// Quoted as needed for the `---` and `+++` lines.
    pub header_name: String,
    /// The directory that the name is relative to, unless that is the working directory.
    pub base_directory: Option<PathBuf>,
}

/// Names `path` relative to the nearest ancestor of the working directory that contains it.
pub(super) fn resolve_patch_path(path: &Path) -> io::Result<PatchPath> {
    // Standard input and pipes have no path to patch.
    if crate::files::is_stdin(path) || !path.is_file() {
        return Ok(PatchPath { header_name: "-".to_owned(), base_directory: None });
    }
    let path = fs::canonicalize(path)?;
    let working_directory = fs::canonicalize(env::current_dir()?)?;
    let base = path.ancestors().find(|ancestor| working_directory.starts_with(ancestor));
    let base = base.or(path.ancestors().last()).unwrap_or(&path);
    let relative = path.strip_prefix(base).map_err(io::Error::other)?;
    let components = Vec::from_iter(relative.iter().map(|component| component.as_encoded_bytes()));
    Ok(PatchPath {
        header_name: quote_name(&components.join(&b'/')),
        base_directory: (base != working_directory).then(|| base.to_owned()),
    })
}

fn quote_name(name: &[u8]) -> String {
    match str::from_utf8(name) {
        Ok(name) if !name.contains(|c: char| c.is_control() || c == '"' || c == '\\') => {
            // `patch` reads a name up to its first space, unless a tab terminates it.
            format!("{name}{}", if name.contains(' ') { "\t" } else { "" })
        }
        _ => {
            let escape = |&byte: &u8| match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("\"{}\"", name.iter().map(escape).collect::<String>())
        }
    }
}
