//! Finds, reads and writes the user's files.

mod write;

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use irlens_db::{Language, MAX_TEXT_SIZE};

pub(crate) use self::write::{read_for_rewrite, replace_contents};

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Removes a leading `./`, which Git and GitHub do not accept in file names.
pub(crate) fn strip_dot_prefix(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

/// The IR files in and below `directory`, sorted by name, except hidden and ignored ones.
pub(crate) fn list_ir_files(directory: &Path) -> impl Iterator<Item = Result<PathBuf>> + use<> {
    walk_ir_files(ignore::WalkBuilder::new(directory).require_git(false))
}

/// The IR files in and below `directory`, sorted by name, including hidden and ignored ones.
pub(crate) fn list_all_ir_files(directory: &Path) -> impl Iterator<Item = Result<PathBuf>> + use<> {
    let mut builder = ignore::WalkBuilder::new(directory);
    walk_ir_files(builder.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git"))
}

fn walk_ir_files(
    builder: &mut ignore::WalkBuilder,
) -> impl Iterator<Item = Result<PathBuf>> + use<> {
    builder.sort_by_file_name(Ord::cmp).build().filter_map(|entry| match entry {
        Ok(entry) => {
            let is_ir_file = Language::from_path(entry.path()).is_some() && entry.path().is_file();
            is_ir_file.then(|| Ok(entry.into_path()))
        }
        Err(error) => Some(Err(error.into())),
    })
}

/// Reads `path` for analysis only. LLVM allows any byte in a comment or string, so each byte that
/// is not UTF-8 becomes its escape, such as `\E9`, which keeps names and strings as they are.
pub(crate) fn read_lossy(path: &Path) -> Result<String> {
    Ok(String::from_utf8(read_bytes(path)?)
        .unwrap_or_else(|error| escape_invalid_bytes(error.as_bytes())))
}

fn escape_invalid_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        // An unpaired backslash is a literal, and must not pair with that of the escape.
        let backslash_count = chunk.valid().bytes().rev().take_while(|&byte| byte == b'\\').count();
        if backslash_count % 2 == 1 && !chunk.invalid().is_empty() {
            text.push('\\');
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:02X}")));
    }
    text
}

/// Reads `path` for a command that writes its text back. Fails on invalid UTF-8.
pub(crate) fn read_exact(path: &Path) -> Result<String> {
    String::from_utf8(read_bytes(path)?).or_else(|error| {
        let (before, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        bail!(
            "{}:{line}: byte 0x{:02X} is not UTF-8, and rewriting the file would alter it; \
             save the file as UTF-8 first",
            path.display(),
            rest[0]
        )
    })
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let name = path.display();
    let format_size_error =
        || format!("{name} is larger than {} GiB, the most that irlens reads", MAX_TEXT_SIZE >> 30);
    let mut bytes = Vec::new();
    let source: Box<dyn Read> = if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        let file = fs::File::open(path).with_context(|| format!("cannot read {name}"))?;
        let size = file.metadata()?.len();
        ensure!(size <= MAX_TEXT_SIZE as u64, format_size_error());
        bytes.reserve_exact(size as usize);
        Box::new(file)
    };
    let mut source = source.take(MAX_TEXT_SIZE as u64 + 1);
    source.read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() <= MAX_TEXT_SIZE, format_size_error());
    if let Some(description) = describe_binary_format(&bytes) {
        bail!("{name} is {description}");
    }
    Ok(bytes)
}

/// If `bytes` start with the signature of a non-text format, names it and the next step.
fn describe_binary_format(bytes: &[u8]) -> Option<String> {
    let describe_compressed =
        |format: &str| format!("compressed with {format}; decompress it first");
    let describe_object = |format: &str| {
        format!("{format} object file or executable, not IR; compile with `-S -emit-llvm`")
    };
    Some(match bytes {
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            "LLVM bitcode, not text; `llvm-dis` turns it into a .ll file".to_owned()
        }
        [b'M', b'L', 0xEF, b'R', ..] => {
            "MLIR bytecode, not text; `fir-opt` prints it as text".to_owned()
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            "saved as UTF-16, which LLVM does not read; save it as UTF-8".to_owned()
        }
        [0x1F, 0x8B, ..] => describe_compressed("gzip"),
        [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => describe_compressed("xz"),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => describe_compressed("zstd"),
        [0x04, 0x22, 0x4D, 0x18, ..] => describe_compressed("lz4"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => describe_compressed("bzip2"),
        [b'P', b'K', 3, 4, ..] => describe_compressed("zip"),
        [b'7', b'z', 0xBC, 0xAF, ..] => describe_compressed("7-Zip"),
        [0x7F, b'E', b'L', b'F', ..] => describe_object("an ELF"),
        [0xCE | 0xCF, 0xFA, 0xED, 0xFE, ..] | [0xCA, 0xFE, 0xBA, 0xBE, ..] => {
            describe_object("a Mach-O")
        }
        [0, b'a', b's', b'm', ..] => describe_object("a WebAssembly"),
        // The machine types x86-64, x86 and AArch64; then a DOS header.
        [0x64, 0x86, ..] | [0x4C, 0x01, ..] | [0x64, 0xAA, ..] | [b'M', b'Z', _, 0, ..] => {
            describe_object("a COFF")
        }
        _ if bytes.starts_with(b"!<arch>\n") || bytes.starts_with(b"!<thin>\n") => {
            "a static library, not IR; `llvm-ar x` extracts its members".to_owned()
        }
        _ if bytes.get(257..263) == Some(b"ustar\0")
            || bytes.get(257..265) == Some(b"ustar  \0") =>
        {
            "a tar archive; extract it first".to_owned()
        }
        _ => return None,
    })
}
