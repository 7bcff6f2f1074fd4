//! The command line, against LLVM's programs.

use support::llvm::{find_tool, load_corpus};

use crate::{
    find_large_input, goals, is_single_function_input, list_large_inputs,
    measure::{
        create_irlens_command, create_reference_command, format_label, get_size_in_megabytes,
        measure_interleaved, measure_once, print_table_header,
    },
};

pub(crate) fn benchmark_check() {
    print_table_header(
        "irlens check",
        &["Input", "LLVM's CPU time", "CPU time", "Wall time", "Peak memory"],
    );
    for input in list_large_inputs() {
        let report = support::command::run_irlens(
            ["check".as_ref(), "--deny-warnings".as_ref(), input.as_os_str()],
            "",
        );
        assert!(report.is_success(), "{}", report.stdout);
        let [irlens_cost, llvm_cost] = measure_interleaved(
            21,
            [create_irlens_command(&["check"], &input), create_reference_command(&input)],
        );
        let (cpu, wall, memory) = (
            irlens_cost.cpu / llvm_cost.cpu,
            irlens_cost.wall / llvm_cost.wall,
            irlens_cost.peak_bytes / llvm_cost.peak_bytes,
        );
        goals::CPU.record(cpu, &input);
        if is_single_function_input(&input) {
            goals::WALL_IN_ONE_FUNCTION.record(wall, &input);
        } else if get_size_in_megabytes(&input) > 10.0 {
            goals::WALL.record(wall, &input);
        }
        if get_size_in_megabytes(&input) > 9.0 {
            goals::MEMORY.record(memory, &input);
        }
        println!(
            "| {} | {:.0} ms | {cpu:.2} | {wall:.2} | {memory:.2} |",
            format_label(&input),
            llvm_cost.cpu
        );
    }
}

pub(crate) fn benchmark_small_files() {
    print_table_header("Small files", &["Job", "irlens", "LLVM", "Times faster"]);
    let example = support::get_repository_path("examples/guarded-load.ll");
    let [irlens_cost, llvm_cost] = measure_interleaved(
        51,
        [create_irlens_command(&["check"], &example), create_reference_command(&example)],
    )
    .map(|cost| cost.wall);
    println!(
        "| One file of 1 KB | {irlens_cost:.1} ms | {llvm_cost:.1} ms | {:.0} |",
        llvm_cost / irlens_cost
    );
    goals::SMALL_FILE.record(irlens_cost, &example);
    let files = load_corpus("ll");
    let directory = std::env::temp_dir().join("irlens-corpus/ll");
    let [irlens_cost] = measure_interleaved(
        3,
        [create_irlens_command(&["check", "--plain", "--format", "json"], &directory)],
    )
    .map(|cost| cost.wall / 1e3);
    let valid = files.iter().filter(|file| file.verdict == "valid");
    let llvm_cost = valid
        .map(|file| measure_once(find_tool("llvm-as").arg("-disable-output").arg(&file.path)).wall)
        .sum::<f64>()
        / 1e3;
    goals::CORPUS.record(irlens_cost / llvm_cost * 100.0, "corpus".as_ref());
    let job = format!(
        "The corpus in one call ({} files), against `llvm-as` on each valid one",
        files.len()
    );
    println!("| {job} | {irlens_cost:.2} s | {llvm_cost:.0} s | {:.0} |", llvm_cost / irlens_cost);
}

/// Each pass, and the nearest thing that `opt` has.
const PASSES: &[(&str, &str)] = &[
    ("speculate", "-passes=simplifycfg"),
    ("licm", "-passes=licm"),
    ("sroa", "-passes=sroa"),
    ("forward-loads", "-passes=early-cse<memssa>"),
    ("dce", "-passes=dce"),
    ("psub", "-passes=instcombine<no-verify-fixpoint>"),
    ("ptrtoaddr", "-passes=instcombine<no-verify-fixpoint>"),
    ("pointer-copies", "-passes=instcombine<no-verify-fixpoint>"),
    ("recover-geps", "-passes=instcombine<no-verify-fixpoint>"),
    ("export", "-passes=verify"),
    ("renumber", "-passes=verify"),
    ("name-values", "-passes=instnamer"),
    ("strip-debug", "-strip-debug"),
];

pub(crate) fn benchmark_passes() {
    let names = ["cxx-O2.ll", "one-function.ll", "rust-debug.ll", "gpu-libclc.ll"];
    print_table_header(
        "irlens transform, in wall time as a share of opt -S",
        &[&["Pass", "opt"], &names[..]].concat(),
    );
    for (pass, flag) in PASSES {
        let ratios = names.map(find_large_input).map(|input| {
            let mut opt = find_tool("opt");
            opt.args([flag, "-S"]).arg(&input);
            let [irlens_cost, llvm_cost] = measure_interleaved(
                3,
                [create_irlens_command(&["transform", "--passes", pass], &input), opt],
            );
            format!("{:.2}", irlens_cost.wall / llvm_cost.wall)
        });
        println!("| `{pass}` | `{}` | {} |", flag.split('<').next().unwrap(), ratios.join(" | "));
    }
}
