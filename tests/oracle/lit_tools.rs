//! Compares the lit diagnostics with what FileCheck and `split-file` do.

use support::{
    command::{create_temporary_file, run_command, run_irlens},
    llvm::find_tool,
};

fn list_messages(text: &str) -> String {
    let records = run_irlens(["check", "--format", "json", "-"], text).parse_records();
    records.iter().map(|record| record["message"].as_str().unwrap()).collect()
}

#[test]
fn directives_are_classified_as_filecheck_does() {
    let suffixes = "_NEXT _NOT _COUNT-2 _LABEL _next _NEXT{LITERAL} _NEXT-NOT -NEXT-NOT -NOT-DAG \
        -LABEL-NOT -SAME-DAG -COUNT -COUNT-0 -COUNT-x -COUNT-2 -COUNT-2-NEXT -NEXT -NXET {LITERAL} \
        {LITERAL,LITERAL} {LITERAL,} {} {OTHER}";
    for suffix in suffixes.split(' ').chain(["{ LITERAL }"]) {
        let text =
            format!("; RUN: opt -S %s | FileCheck %s\n; CHECK: a\n; CHECK{suffix}: absent\n");
        let file = create_temporary_file("ll", &text);
        let result = run_command(find_tool("FileCheck").arg(file.path()), "a\n");
        let messages = list_messages(&text);
        let is_checked = result.stderr.contains("expected string not found");
        assert_eq!(messages.is_empty(), is_checked, "{suffix}: {messages}");
        let is_rejected = !result.is_success() && !is_checked;
        assert_eq!(messages.contains("FileCheck rejects"), is_rejected, "{suffix}: {messages}");
    }
}

#[test]
fn separators_are_rejected_as_split_file_does() {
    for name in ["b.ll", "b.ll\r", "a.ll", "a.ll\r", "", " b.ll", "b.ll "] {
        let text = format!("; RUN: split-file %s %t\n;--- a.ll\n;--- {name}\n");
        let (file, directory) = (create_temporary_file("ll", &text), tempfile::tempdir().unwrap());
        let result =
            run_command(find_tool("split-file").arg(file.path()).arg(directory.path()), "");
        assert_eq!(list_messages(&text).is_empty(), result.is_success(), "{name:?}");
    }
}
