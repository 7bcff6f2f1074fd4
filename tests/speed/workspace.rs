//! A workspace of many files, at two sizes.

use std::path::Path;

use lsp_types::Url;
use serde_json::json;
use support::{
    generate_text,
    lsp::{Client, find_position},
};

use crate::measure::{
    compute_percentile, create_irlens_command, measure_milliseconds, measure_once,
    print_table_header,
};

const JOBS: [&str; 5] = [
    "`check`",
    "`fmt --check`",
    "Indexing",
    "Searching for a symbol",
    "From a `declare` to its definition",
];

/// Twenty functions, which call one in the next file.
fn generate_file(number: usize) -> String {
    let next = number + 1;
    let function = |i| {
        format!(
            "define i32 @f{number}.{i}(ptr %p) {{\n  %v = load i32, ptr %p\n  \
             %r = call i32 @f{next}.0(ptr %p)\n  ret i32 %r\n}}\n"
        )
    };
    format!("declare i32 @f{next}.0(ptr)\n{}", generate_text(20, function))
}

fn measure_jobs(directory: &Path) -> [f64; JOBS.len()] {
    let uri = |name| String::from(Url::from_file_path(directory.join(name)).unwrap());
    let mut started = None;
    let indexing = measure_milliseconds(|| {
        let client = started.insert(Client::start_with(json!({
            "capabilities": {"window": {"workDoneProgress": true}},
            "workspaceFolders": [{"uri": uri(""), "name": "bench"}],
        })));
        client.wait_for(|message| message["params"]["value"]["kind"] == "end");
    });
    let mut client = started.unwrap();
    let (open, text) = (uri("0/0.ll"), generate_file(0));
    client.open_document(&open, &text);
    let declared =
        json!({"textDocument": {"uri": open}, "position": find_position(&text, "@f1.0")});
    let mut median = |method, parameters: serde_json::Value| {
        let measure_request = |_| {
            measure_milliseconds(|| {
                assert!(client.request(method, parameters.clone())[0].is_object())
            })
        };
        compute_percentile((0..9).map(measure_request).collect(), 50)
    };
    [
        measure_once(&mut create_irlens_command(&["check"], directory)).wall,
        measure_once(&mut create_irlens_command(&["fmt", "--check"], directory)).wall,
        indexing,
        median("workspace/symbol", json!({"query": "f77"})),
        median("textDocument/definition", declared),
    ]
}

pub(crate) fn benchmark_scaling() {
    print_table_header(
        "A workspace of files with 20 functions each",
        &["Job", "1,000 files", "10,000 files"],
    );
    let [small, large] = [1_000, 10_000].map(|count| {
        let directory = tempfile::tempdir().unwrap();
        for number in 0..count {
            let subdirectory = directory.path().join((number / 100).to_string());
            std::fs::create_dir_all(&subdirectory).unwrap();
            std::fs::write(subdirectory.join(format!("{number}.ll")), generate_file(number))
                .unwrap();
        }
        measure_jobs(directory.path())
    });
    for ((job, small), large) in JOBS.iter().zip(small).zip(large) {
        println!("| {job} | {small:.1} ms | {large:.1} ms |");
    }
}
