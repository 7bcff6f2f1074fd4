//! Commands that rewrite files preserve the program, and the file's identity.

use std::fs;

use support::{
    command::{ProcessOutput, create_directory, run_irlens, run_irlens_in},
    generate_text,
    lsp::{Client, find_position},
};

/// Returns the text after `check --fix`.
fn run_fix(text: &str) -> (String, ProcessOutput) {
    let directory = create_directory(&[("a.ll", text.as_bytes())]);
    let output = run_irlens_in(directory.path(), "check --fix --format json a.ll");
    (fs::read_to_string(directory.path().join("a.ll")).unwrap(), output)
}

#[test]
fn renumbering_never_binds_an_undefined_use() {
    let misnumbered = |instruction: &str| {
        format!(
            "define i8 @f() {{\n  %9 = add i8 1, 1\n  %7 = add i8 2, 2\n  {instruction}\n  ret i8 %7\n}}\n"
        )
    };
    for text in [
        include_str!("cli_fixtures/renumber-binds-undefined.ll").to_owned(),
        misnumbered("br label %3\n8:"),
        misnumbered("call void @g(metadata i8 %1)") + "declare void @g(metadata)\n",
        misnumbered("call void @g() [ \"x\"(i8 %1) ]") + "declare void @g()\n",
        misnumbered("br label %8\n8:") + "@a = global ptr blockaddress(@f, %3)\n",
        "@a = global ptr blockaddress(@f, %1)\ndefine void @f() {\n  br label %5\n5:\n  ret void\n}\n".to_owned(),
    ] {
        let (fixed, output) = run_fix(&text);
        assert_eq!((&fixed, output.status), (&text, Some(1)));
        let output = run_irlens(["transform", "--passes", "renumber", "-"], &text);
        assert_eq!(output.stdout, text);
        assert!(output.stderr.contains("is used but not defined"), "{output:#?}");
    }
    let report =
        run_irlens(["check", "-"], include_str!("cli_fixtures/renumber-binds-undefined.ll")).stdout;
    assert!(report.contains("local-numbering") && !report.contains("fix: Renumber"), "{report}");
}

#[test]
fn fix_leaves_valid_files_and_allowed_errors_unchanged() {
    for text in [
        include_str!("cli_fixtures/valid-lit-test.ll"),
        include_str!("cli_fixtures/allow-comment.ll"),
        "@g = linker_private global i8 0 ; irlens: allow syntax\n",
        "; RUN: not llvm-as %s\n@g = linker_private global i8 0\n",
        "define void @f() {\n  %9 = add i8 1, 1\n  %7 = add i8 1, 1 ; irlens: allow local-numbering\n  %5 = add i8 1, 1\n  ret void\n}\n",
    ] {
        assert_eq!(run_fix(text).0, text);
    }
}

#[test]
fn warning_quick_fix_edits_only_its_own_load() {
    let (uri, text) = ("file:///a.ll", include_str!("cli_fixtures/allow-comment.ll"));
    let mut client = Client::start_server();
    client.open_document(uri, text);
    let actions = client.request_code_actions(uri, find_position(text, "%a = load"));
    let action = actions.iter().find(|action| action["kind"] == "quickfix").unwrap();
    let fixed = client.apply_action(uri, text, action);
    assert!(fixed.contains("load ptr, ptr %s"), "{fixed}");
    assert!(fixed.ends_with(&text[text.find("  store ptr %p, ptr %t").unwrap()..]), "{fixed}");
}

#[test]
fn fix_count_is_not_limited() {
    let globals =
        |linkage| generate_text(33_000, |index| format!("@g{index} = {linkage} global i8 0\n"));
    let (fixed, output) = run_fix(&globals("linker_private"));
    assert!(fixed == globals("private"), "{}", output.stderr);

    let functions = |first, second| {
        generate_text(3000, |index| {
            format!(
                "define i8 @f{index}() {{\n  %{first} = add i8 1, 1\n  %{second} = add i8 %{first}, 2\n  ret i8 %{second}\n}}\n"
            )
        })
    };
    let (fixed, output) = run_fix(&functions(9, 4));
    assert!(fixed == functions(1, 2), "{}", output.stderr);
    assert!(output.stderr.contains("fixed 3000 problems"), "{}", output.stderr);
}

#[cfg(unix)]
mod unix {
    use std::{
        os::unix::fs::{FileTypeExt, MetadataExt, chown},
        process::Command,
    };

    use support::command::{get_binary_path, run_command};

    use super::*;

    const UNFORMATTED: &str = "define void @f() {\nret void\n}\n";
    const FORMATTED: &str = "define void @f() {\n  ret void\n}\n";

    #[test]
    fn rewrite_preserves_hard_links() {
        // The text grows in one case and shrinks in the other.
        for text in [UNFORMATTED.to_owned(), FORMATTED.replace("ret", "    ret")] {
            let directory = create_directory(&[("a.ll", text.as_bytes())]);
            let [first, second] = ["a.ll", "b.ll"].map(|name| directory.path().join(name));
            fs::hard_link(&first, &second).unwrap();
            run_irlens_in(directory.path(), "fmt .").expect_success();
            assert_eq!(fs::read_to_string(&second).unwrap(), FORMATTED);
            assert_eq!(fs::metadata(&first).unwrap().nlink(), 2);
        }
    }

    #[test]
    fn rewrite_preserves_owner_and_extended_attributes() {
        let directory = create_directory(&[("a.ll", UNFORMATTED.as_bytes())]);
        let path = directory.path().join("a.ll");
        xattr::set(&path, "user.origin", b"clang").unwrap();
        if fs::metadata(&path).unwrap().uid() == 0 {
            chown(&path, Some(1234), Some(5678)).unwrap();
        }
        let get_owner =
            || fs::metadata(&path).map(|metadata| (metadata.uid(), metadata.gid())).unwrap();
        let expected_owner = get_owner();

        run_irlens_in(directory.path(), "fmt a.ll").expect_success();
        assert_eq!(fs::read_to_string(&path).unwrap(), FORMATTED);
        assert_eq!(get_owner(), expected_owner);
        assert_eq!(xattr::get(&path, "user.origin").unwrap().unwrap(), b"clang");
    }

    #[test]
    fn rewrite_rejects_fifo() {
        let directory = create_directory(&[]);
        let path = directory.path().join("a.ll");
        run_command(Command::new("mkfifo").arg(&path), "").expect_success();
        for command in ["fmt a.ll", "check --fix a.ll", "transform --passes dce --in-place a.ll"] {
            let output = run_irlens_in(directory.path(), command);
            assert_eq!(output.status, Some(2));
            assert!(output.stderr.contains("not a regular file"), "{output:#?}");
        }
        assert!(fs::metadata(&path).unwrap().file_type().is_fifo());
    }

    #[test]
    fn interrupt_leaves_whole_files_and_no_temporary_file() {
        let names = Vec::from_iter((0..300).map(|index| format!("{index:03}.ll")));
        let files = Vec::from_iter(names.iter().map(|name| (&**name, UNFORMATTED.as_bytes())));
        let directory = create_directory(&files);
        // The open standard input keeps the process alive until the signal arrives.
        let mut command = Command::new(get_binary_path());
        command.args(["fmt", ".", "-"]).current_dir(&directory).stdin(std::process::Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _stdin = child.stdin.take();
        while fs::read_to_string(directory.path().join(&names[0])).unwrap() != FORMATTED {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        run_command(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]), "")
            .expect_success();
        assert_eq!(child.wait().unwrap().code(), Some(130));

        assert_eq!(fs::read_dir(&directory).unwrap().count(), names.len());
        for name in &names {
            let text = fs::read_to_string(directory.path().join(name)).unwrap();
            assert!(text == FORMATTED || text == UNFORMATTED, "{name}: {text}");
        }
    }
}
