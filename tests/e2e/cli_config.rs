//! `irlens.toml` on the command line.

use std::path::Path;

use support::command::{create_directory, run_irlens_in};

/// Raises `layout-triple-mismatch` if the triple is little-endian.
const BIG_ENDIAN: &[u8] = b"target datalayout = \"E\"\n";
const INVALID: &[u8] = b"@g = global i32 1.5\n";

fn list_reported_paths(directory: &Path, arguments: &str) -> Vec<String> {
    let records =
        run_irlens_in(directory, &format!("check --format json {arguments}")).parse_records();
    records.iter().map(|record| record["path"].as_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn nearest_config_applies_and_flags_take_precedence() {
    let directory = create_directory(&[
        ("a/irlens.toml", b"triple = 'x86_64-linux-gnu'"),
        ("a/deep/x.ll", BIG_ENDIAN),
        ("a/nested/irlens.toml", b""),
        ("a/nested/x.ll", BIG_ENDIAN),
        ("b/x.ll", BIG_ENDIAN),
    ]);
    let root = directory.path();
    assert_eq!(list_reported_paths(root, "a b"), ["a/deep/x.ll"]);
    assert_eq!(list_reported_paths(&root.join("b"), "../a/deep/x.ll"), ["../a/deep/x.ll"]);
    assert!(list_reported_paths(&root.join("a"), "../b/x.ll").is_empty());
    assert!(list_reported_paths(root, "--triple powerpc64-linux a").is_empty());
}

#[test]
fn overrides_apply_by_path_in_order() {
    let config = b"triple = 'x86_64-linux-gnu'
        [[overrides]]
        paths = ['./ppc/']
        triple = 'powerpc64-linux'
        [[overrides]]
        paths = ['ppc/host.ll']
        triple = 'x86_64-linux-gnu'
        [[overrides]]
        paths = ['*.gen.ll']
        allow = ['layout-triple-mismatch']";
    let directory = create_directory(&[
        ("irlens.toml", config),
        ("a.ll", BIG_ENDIAN),
        ("ppc/a.ll", BIG_ENDIAN),
        ("ppc/host.ll", BIG_ENDIAN),
        ("src/a.gen.ll", BIG_ENDIAN),
    ]);
    assert_eq!(list_reported_paths(directory.path(), "."), ["./a.ll", "./ppc/host.ll"]);
}

#[test]
fn llvm_version_selects_the_release() {
    let directory = create_directory(&[
        ("irlens.toml", b"llvm-version = 22\n[[overrides]]\npaths = ['new']\nllvm-version = '23'"),
        ("a.ll", b"declare b8 @f()\n"),
        ("new/a.ll", b"declare b8 @f()\n"),
    ]);
    let get_status = |arguments| run_irlens_in(directory.path(), arguments).status;
    assert_eq!(get_status("check a.ll"), Some(1));
    assert_eq!(get_status("check new"), Some(0));
    assert_eq!(get_status("check --llvm-version 23 a.ll"), Some(0));
}

#[test]
fn exclude_applies_to_directories_but_not_to_explicit_files() {
    let directory = create_directory(&[
        ("irlens.toml", b"exclude = ['vendor/']"),
        ("a.ll", INVALID),
        ("vendor/deep/b.ll", INVALID),
    ]);
    let root = directory.path();
    assert_eq!(list_reported_paths(root, "."), ["./a.ll"]);
    assert_eq!(list_reported_paths(root, "vendor/deep/b.ll"), ["vendor/deep/b.ll"]);
    assert_eq!(list_reported_paths(root, "--no-ignore ."), ["./a.ll", "./vendor/deep/b.ll"]);
}

#[test]
fn invalid_config_is_reported_once_with_its_cause() {
    for (config, expected) in [
        ("\nalow = []", "line 2: unknown field `alow`"),
        ("[[overrides]]\npaths = []\ntripel = ''", "unknown field `tripel`"),
        ("[[overrides]]\ntriple = ''", "missing field `paths`"),
        ("allow = ['sintax']", "did you mean `syntax`?"),
        ("llvm-version = 3", "14"),
        ("llvm-version = 22.1", "must be a major version"),
        ("exclude = ['[a']", "[a"),
    ] {
        let directory =
            create_directory(&[("irlens.toml", config.as_bytes()), ("a.ll", b""), ("b.ll", b"")]);
        for command in ["check .", "fmt .", "analyze layout a.ll"] {
            let output = run_irlens_in(directory.path(), command);
            assert_eq!((output.status, output.stderr.lines().count()), (Some(2), 1));
            let (_, cause) = output.stderr.split_once("irlens.toml: ").unwrap();
            assert!(cause.contains(expected), "{output:#?}");
        }
    }
}
