//! LLVM's programs and the corpus. A missing program or corpus fails the test.

use std::{
    path::PathBuf,
    process::Command,
    sync::{LazyLock, Mutex},
};

use crate::command::{ProcessOutput, run_command};

/// A program of LLVM 22, such as `opt`, `clang` or `fir-opt`.
pub fn find_tool(name: &str) -> Command {
    static BIN_DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
        run_command(Command::new("llvm-config-22").arg("--bindir"), "")
            .expect_success()
            .trim()
            .into()
    });
    Command::new(BIN_DIRECTORY.join(name))
}

/// A program that `tools/install-llvm` installs.
fn find_installed_program(name: &str) -> Command {
    let default = || std::env::home_dir().unwrap().join(".cache/irlens-llvm");
    let directory = std::env::var_os("IRLENS_LLVM").map_or_else(default, PathBuf::from);
    let path = directory.join("bin").join(name);
    assert!(path.exists(), "{} is missing: run tools/install-llvm", path.display());
    Command::new(path)
}

/// `tools/mini-opt.c`, linked against the release `version`, from 14 to 23.
pub fn find_mini_opt(version: u8) -> Command {
    find_installed_program(&format!("mini-opt-{version}"))
}

/// Clang 14, 16, 19, 22 or 23. It compiles C++ with `-x c++`.
pub fn find_clang(version: u8) -> Command {
    find_installed_program(&format!("clang-{version}"))
}

/// Runs `llvm-as` on `text`.
pub fn assemble_module(text: impl AsRef<[u8]>) -> ProcessOutput {
    run_command(find_tool("llvm-as").arg("-disable-output"), text)
}

pub struct CorpusFile {
    pub path: PathBuf,
    /// `valid`, `invalid` or `other`.
    pub verdict: String,
}

/// The corpus `ll` or `fir`. Its archives are in the directory that `IRLENS_CORPUS` names, or else
/// in `../shared/corpus`.
pub fn load_corpus(name: &str) -> Vec<CorpusFile> {
    static UNPACK_LOCK: Mutex<()> = Mutex::new(());
    let _guard = UNPACK_LOCK.lock();
    let cache = std::env::temp_dir().join("irlens-corpus");
    let directory = cache.join(name);
    if !directory.exists() {
        let archives = std::env::var_os("IRLENS_CORPUS")
            .map_or(crate::get_repository_path("../shared/corpus"), PathBuf::from);
        std::fs::create_dir_all(&cache).unwrap();
        let archive = archives.join(format!("{name}.tar.xz"));
        run_command(Command::new("tar").arg("-xf").arg(archive).arg("-C").arg(&cache), "")
            .expect_success();
    }
    let manifest = std::fs::read(directory.join("MANIFEST.tsv")).unwrap();
    let manifest = String::from_utf8_lossy(&manifest);
    let mut rows = manifest.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let verdict = rows.next().unwrap().iter().position(|&heading| heading == "verdict").unwrap();
    rows.map(|row| CorpusFile { path: directory.join(row[0]), verdict: row[verdict].to_owned() })
        .collect()
}

/// The valid files of a corpus: a seeded sample of `count`, or all if there are fewer.
pub fn sample_valid_files(name: &str, count: usize) -> Vec<PathBuf> {
    let valid = load_corpus(name).into_iter().filter(|file| file.verdict == "valid");
    let mut paths: Vec<_> = valid.map(|file| file.path).collect();
    fastrand::Rng::with_seed(22).shuffle(&mut paths);
    paths.truncate(count);
    paths
}

/// Compiles csmith's random program for `seed` to IR.
pub fn generate_csmith_ir(seed: usize, csmith_options: &[&str], clang_options: &[&str]) -> String {
    // csmith leaves a file where it runs.
    let directory = tempfile::tempdir().unwrap();
    let mut csmith = Command::new("csmith");
    csmith.args(csmith_options).args(["--seed", &seed.to_string()]).current_dir(&directory);
    let mut clang = find_tool("clang");
    clang.args(clang_options);
    clang.args(["-w", "-I/usr/include/csmith", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"]);
    run_command(&mut clang, run_command(&mut csmith, "").expect_success()).expect_success()
}
