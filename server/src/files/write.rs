//! Rewrites a file without losing concurrent edits, links or metadata.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Seek, SeekFrom, Write},
    path::Path,
    sync::LazyLock,
};

use anyhow::{Context, Result, ensure};
use parking_lot::RwLock;
use tempfile::NamedTempFile;

/// The status that shells report for a process that SIGINT terminated.
const INTERRUPTED_EXIT_STATUS: i32 = 130;

/// Held shared while a file is read or a temporary file exists. Held exclusively for a non-atomic
/// write, and by the signal handler, which therefore exits only between writes.
static FILE_LOCK: RwLock<()> = RwLock::new(());

static SIGNAL_HANDLER: LazyLock<Result<(), ctrlc::Error>> = LazyLock::new(|| {
    ctrlc::set_handler(|| {
        let _exclusive = FILE_LOCK.write();
        std::process::exit(INTERRUPTED_EXIT_STATUS);
    })
});

/// Reads a file that will be passed to [`replace_contents`].
pub(crate) fn read_for_rewrite(path: &Path) -> Result<String> {
    let metadata = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(metadata.is_file(), "cannot rewrite {}: it is not a regular file", path.display());
    let _shared = FILE_LOCK.read();
    super::read_exact(path)
}

/// Replaces `old_text` by `new_text`. Fails if the file no longer contains `old_text`.
pub(crate) fn replace_contents(path: &Path, old_text: &str, new_text: &str) -> Result<()> {
    try_replace_contents(path, old_text.as_bytes(), new_text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

fn try_replace_contents(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    SIGNAL_HANDLER.as_ref().context("cannot install the signal handler")?;
    let path = fs::canonicalize(path)?;
    let metadata = fs::metadata(&path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    // A rename needs no write permission on the file, so opening it performs that check.
    drop(OpenOptions::new().write(true).open(&path)?);

    // A rename is atomic, so it is preferred wherever a new inode can be equivalent to the old.
    let shared = FILE_LOCK.read();
    if let Some(mut replacement) = create_replacement(&path, &metadata) {
        replacement.write_all(new)?;
        // Last, because writing and changing the owner clear the set-user-ID bit.
        replacement.as_file().set_permissions(metadata.permissions())?;
        replacement.as_file().sync_data()?;
        if needs_write(&path, old, new)? {
            replacement.persist(&path).map_err(|failure| failure.error)?;
        }
        return Ok(());
    }
    drop(shared);

    let _exclusive = FILE_LOCK.write();
    if needs_write(&path, old, new)? {
        overwrite_inode(&mut OpenOptions::new().write(true).open(&path)?, old, new)?;
    }
    Ok(())
}

/// Returns false if the file already contains `new`, as when two paths name one file.
fn needs_write(path: &Path, old: &[u8], new: &[u8]) -> Result<bool> {
    let current = fs::read(path)?;
    ensure!(
        current == old || current == new,
        "it was modified after irlens read it; run the command again"
    );
    Ok(current != new)
}

/// Creates an empty sibling of `path` with the same owner and extended attributes. Returns `None`
/// if that is not possible, or if `path` has other hard links.
#[cfg(unix)]
fn create_replacement(path: &Path, metadata: &fs::Metadata) -> Option<NamedTempFile> {
    use std::os::unix::fs::{MetadataExt, fchown};

    if metadata.nlink() > 1 {
        return None;
    }
    let replacement = NamedTempFile::new_in(path.parent()?).ok()?;
    fchown(replacement.as_file(), Some(metadata.uid()), Some(metadata.gid())).ok()?;

    // Listing fails on a file system without extended attributes.
    let list_attributes = |path: &Path| Vec::from_iter(xattr::list(path).into_iter().flatten());
    let names = list_attributes(path);
    for inherited in list_attributes(replacement.path()).iter().filter(|name| !names.contains(name))
    {
        xattr::remove(replacement.path(), inherited).ok()?;
    }
    for name in &names {
        xattr::set(replacement.path(), name, &xattr::get(path, name).ok()??).ok()?;
    }
    Some(replacement)
}

/// The standard library cannot copy an access control list or count hard links here.
#[cfg(not(unix))]
fn create_replacement(_: &Path, _: &fs::Metadata) -> Option<NamedTempFile> {
    None
}

/// Overwrites `file`, and restores `old` if that fails.
fn overwrite_inode(file: &mut File, old: &[u8], new: &[u8]) -> Result<()> {
    let mut write_contents = |contents: &[u8]| -> io::Result<()> {
        // Append first, so that a full disk fails before any existing byte changes.
        let (head, tail) = contents.split_at(contents.len().min(old.len()));
        file.seek(SeekFrom::Start(head.len() as u64))?;
        file.write_all(tail)?;
        file.rewind()?;
        file.write_all(head)?;
        file.set_len(contents.len() as u64)?;
        file.sync_data()
    };
    write_contents(new).or_else(|error| {
        write_contents(old).with_context(|| format!("{error}; restoring its contents failed"))?;
        Err(error.into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn concurrent_edit_is_preserved() {
        for has_hard_link in [false, true] {
            let directory = tempfile::tempdir().unwrap();
            let path = directory.path().join("a.ll");
            fs::write(&path, "; old\n").unwrap();
            if has_hard_link {
                fs::hard_link(&path, directory.path().join("b.ll")).unwrap();
            }
            let old_text = read_for_rewrite(&path).unwrap();
            fs::write(&path, "; odd\n").unwrap();

            let error = replace_contents(&path, &old_text, "; new\n").unwrap_err();
            assert!(format!("{error:#}").contains("modified after irlens read it"), "{error:#}");
            assert_eq!(fs::read_to_string(&path).unwrap(), "; odd\n");
            assert_eq!(fs::read_dir(&directory).unwrap().count(), 1 + usize::from(has_hard_link));
        }
    }
}
