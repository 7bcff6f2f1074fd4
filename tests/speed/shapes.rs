//! Inputs of unusual shapes, at two sizes. Ten times the input should cost about ten times as much.

use std::path::Path;

use support::{
    generate_text,
    requests::{DOCUMENT_METHODS, POSITION_METHODS},
};

use crate::{
    editing::Editor,
    measure::{
        compute_percentile, create_irlens_command, format_label, measure_once, print_table_header,
    },
};

/// A name, the larger size, and the text for a size.
type InputGenerator = (&'static str, usize, fn(usize) -> String);

fn build_function(code: String) -> String {
    format!(
        "define i32 @f(ptr align 4 dereferenceable(64) %p0, i32 %n, i1 %c) {{\nentry:\n{code}}}\n"
    )
}

const LOAD: &str = "  %v = load i32, ptr %p0\n  ret i32 %v\n";

const SHAPES: &[InputGenerator] = &[
    ("array", 1_000_000, |n| {
        format!(
            "@a = constant [{} x i32] [{}i32 0]\n{}",
            n + 1,
            generate_text(n, |i| format!("i32 {i}, ")),
            build_function(LOAD.into())
        )
    }),
    ("string", 20_000_000, |n| {
        format!("@s = constant [{n} x i8] c\"{}\"\n{}", "a".repeat(n), build_function(LOAD.into()))
    }),
    ("functions", 100_000, |n| {
        generate_text(n, |i| format!("define i32 @f{i}(ptr %p0) {{\n{LOAD}}}\n"))
    }),
    ("globals", 200_000, |n| {
        generate_text(n, |i| format!("@g{i} = global ptr @g{}\n", i / 2))
            + &build_function(LOAD.into())
    }),
    ("switch", 50_000, |n| {
        let cases = generate_text(n, |i| format!("    i32 {i}, label %b{i}\n"));
        let blocks =
            generate_text(n, |i| format!("b{i}:\n  %v{i} = load i32, ptr %p0\n  br label %end\n"));
        let incoming = generate_text(n, |i| format!(", [ %v{i}, %b{i} ]"));
        build_function(format!(
            "  switch i32 %n, label %end [\n{cases}  ]\n{blocks}end:\n  %r = phi i32 [ 0, %entry ]{incoming}\n  ret i32 %r\n"
        ))
    }),
    ("pointer-chain", 50_000, |n| {
        let step = |i| {
            format!(
                "  %p{0} = getelementptr i8, ptr %p{i}, i64 4\n  %v{0} = load i32, ptr %p{0}\n  store i32 %v{0}, ptr %p{i}\n",
                i + 1
            )
        };
        build_function(generate_text(n, step) + LOAD)
    }),
    ("loop-nest", 5_000, |n| {
        let enter = generate_text(n, |i| {
            format!("h{i}:\n  %v{i} = load i32, ptr %p0\n  br label %h{}\n", i + 1)
        });
        let leave = generate_text(n, |i| {
            format!("h{}:\n  br i1 %c, label %h{}, label %h{}\n", n + i, n - 1 - i, n + i + 1)
        });
        build_function(format!("  br label %h0\n{enter}{leave}h{}:\n{LOAD}", 2 * n))
    }),
    ("errors", 50_000, |n| {
        build_function(
            generate_text(n, |i| format!("  %v{i} = load i32, ptr %missing{i}\n")) + LOAD,
        )
    }),
    ("metadata-chain", 300_000, |n| {
        format!(
            "{}{}!{n} = !{{}}\n",
            build_function(LOAD.into()),
            generate_text(n, |i| format!("!{i} = !{{!{}}}\n", i + 1))
        )
    }),
    ("split-file", 20_000, |n| {
        let runs = generate_text(n, |i| format!("; RUN: not llvm-as %t/{i}.ll\n"));
        let code = build_function(LOAD.replace("%p0", "%missing"));
        format!(
            "; RUN: split-file %s %t\n{runs}{}",
            generate_text(n, |i| format!(";--- {i}.ll\n{code}"))
        )
    }),
    ("pass-log", 100_000, |n| {
        let code =
            build_function(generate_text(65, |i| format!("  %v{i} = load i32, ptr %p0\n")) + LOAD);
        generate_text(n, |i| format!("; *** IR Dump After Pass{i} on f ***\n{code}"))
    }),
];

/// `analyze alias` is left out: it prints every pair.
const COMMANDS: &[&[&str]] = &[
    &["check"],
    &["fmt", "--check"],
    &["analyze", "speculation"],
    &["analyze", "provenance"],
    &["analyze", "casts"],
    &["analyze", "layout"],
    &["graph", "cfg"],
    &["graph", "dominators"],
    &["transform", "--passes", "sroa,forward-loads,dce"],
    &["transform", "--passes", "speculate,licm"],
    &["transform", "--passes", "psub,ptrtoaddr,pointer-copies,recover-geps"],
    &["transform", "--passes", "renumber,name-values,strip-debug,export"],
];

/// The milliseconds that each command and request takes.
fn measure_jobs(input: &Path) -> Vec<(String, f64)> {
    let run = |command: &&[&str]| {
        (command.join(" "), measure_once(&mut create_irlens_command(command, input)).wall)
    };
    let mut costs: Vec<_> = COMMANDS.iter().map(run).collect();
    let mut editor = Editor::open_input(input);
    let positions = editor.sample_positions("load ", "%", 5);
    costs.push((
        "keystroke".into(),
        compute_percentile(editor.measure_keystrokes(&positions, "x"), 50),
    ));
    for method in POSITION_METHODS {
        costs.push((
            method.to_string(),
            compute_percentile(editor.measure_requests(method, &positions), 50),
        ));
    }
    for method in DOCUMENT_METHODS {
        costs.push((method.to_string(), editor.measure_requests(method, &positions[..1])[0]));
    }
    costs
}

pub(crate) fn benchmark_scaling() {
    /// Below this, a ratio is noise.
    const MIN_MILLISECONDS_FOR_RATIO: f64 = 50.0;
    print_table_header(
        "Other shapes",
        &["Input", "check", "Keystroke", "Slowest job", "Worst growth for ten times the input"],
    );
    let directory = tempfile::tempdir().unwrap();
    let shape_filter = std::env::var("SHAPE").unwrap_or_default();
    for (name, size, text) in SHAPES.iter().filter(|shape| shape.0.contains(&shape_filter)) {
        let input = directory.path().join(format!("{name}.ll"));
        let [small, large] = [size / 10, *size].map(|size| {
            std::fs::write(&input, text(size)).unwrap();
            measure_jobs(&input)
        });
        let growths =
            large.iter().zip(&small).filter(|(large, _)| large.1 > MIN_MILLISECONDS_FOR_RATIO);
        let growth = growths
            .map(|(large, small)| (&large.0, large.1 / small.1))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let growth =
            growth.map_or("-".into(), |(job, growth)| format!("{growth:.0} times, `{job}`"));
        let (slowest, time) = large.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        let (check, keystroke) = (large[0].1, large[COMMANDS.len()].1);
        println!(
            "| {} | {check:.0} ms | {keystroke:.1} ms | {time:.0} ms, `{slowest}` | {growth} |",
            format_label(&input)
        );
        if !shape_filter.is_empty() {
            large.iter().zip(&small).for_each(|(large, small)| {
                eprintln!("{}: {:.1} to {:.1} ms", large.0, small.1, large.1)
            });
        }
    }
}
