//! Runs irlens and other programs.

use std::{
    ffi::OsStr,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;

/// The binary under test. `IRLENS` names another, such as an optimized build for a long run.
pub fn get_binary_path() -> PathBuf {
    let path = std::env::var_os("IRLENS").or_else(|| std::env::var_os("CARGO_BIN_EXE_irlens"));
    path.expect("cargo runs the tests").into()
}

#[derive(Debug)]
pub struct ProcessOutput {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl ProcessOutput {
    pub fn is_success(&self) -> bool {
        self.status == Some(0)
    }

    /// The output of a run that must succeed.
    #[track_caller]
    pub fn expect_success(self) -> String {
        assert!(self.is_success(), "{self:#?}");
        self.stdout
    }

    /// The output of `--format json`.
    #[track_caller]
    pub fn parse_records(&self) -> Vec<Value> {
        std::assert_matches!(self.status, Some(0 | 1), "{self:#?}");
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}

/// Runs a command to its end with `input` on standard input. A missing program fails the test.
pub fn run_command(command: &mut Command, input: impl AsRef<[u8]>) -> ProcessOutput {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    ProcessOutput {
        status: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// Runs irlens in the repository's root. The argument `-` reads `input`.
pub fn run_irlens<S: AsRef<OsStr>>(
    arguments: impl IntoIterator<Item = S>,
    input: impl AsRef<[u8]>,
) -> ProcessOutput {
    run_command(
        Command::new(get_binary_path()).args(arguments).current_dir(crate::get_repository_path("")),
        input,
    )
}

/// Runs irlens in `directory`. `arguments` are separated by spaces.
pub fn run_irlens_in(directory: &Path, arguments: &str) -> ProcessOutput {
    run_command(
        Command::new(get_binary_path()).args(arguments.split(' ')).current_dir(directory),
        "",
    )
}

/// Creates a temporary directory from pairs of a relative path and its contents.
pub fn create_directory(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = directory.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    directory
}

/// The records of a report on LLVM IR.
#[track_caller]
pub fn analyze_llvm(report: &str, text: &str) -> Vec<Value> {
    run_irlens(["analyze", report, "--format", "json", "-"], text).parse_records()
}

/// The records of a report on FIR.
#[track_caller]
pub fn analyze_fir(report: &str, text: &str) -> Vec<Value> {
    run_irlens_on_fir(&["analyze", report, "--format", "json"], text).parse_records()
}

/// A file that holds `text`, until it is dropped.
pub fn create_temporary_file(extension: &str, text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// Runs irlens on FIR from standard input.
pub fn run_irlens_on_fir(arguments: &[&str], text: &str) -> ProcessOutput {
    run_irlens(arguments.iter().chain(&["--language", "fir", "-"]), text)
}
