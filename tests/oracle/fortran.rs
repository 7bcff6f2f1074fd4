//! FIR against Flang 22, on generated Fortran and on the corpus. `ROUTINES` scales the generated
//! cases up, and `FIR_FILES` the corpus sample.

mod generate;

use std::collections::{BTreeMap, BTreeSet};

use generate::{CommonBlockSharing, Program, TypeSelection};
use support::{
    command::{analyze_fir, create_temporary_file, run_command, run_irlens, run_irlens_on_fir},
    get_case_count, get_repository_path,
    llvm::{find_tool, load_corpus, sample_valid_files},
};

const ROUTINES_PER_FILE: usize = 25;

/// The first and last byte of each subset, by function and storage.
type Subsets = BTreeMap<(String, String), BTreeSet<(u64, u64)>>;

fn list_seeds() -> impl Iterator<Item = u64> {
    0..get_case_count("ROUTINES", ROUTINES_PER_FILE).div_ceil(ROUTINES_PER_FILE) as u64
}

fn compile_fortran(source: &str, form: &str) -> String {
    run_command(
        find_tool("flang").args(["-fc1", form, "-w", "-ffree-form", "-x", "f95", "-", "-o", "-"]),
        source,
    )
    .expect_success()
}

fn run_fir_opt(arguments: &[&str], text: &str) -> String {
    run_command(find_tool("fir-opt").args(arguments), text).expect_success()
}

fn run_passes(passes: &str, text: &str) -> String {
    run_irlens_on_fir(&["transform", "--passes", passes], text).expect_success()
}

/// The subsets that the tags in `tagged` name.
fn parse_tagged_subsets(tagged: &str) -> Subsets {
    let mut subsets = Subsets::new();
    for line in run_fir_opt(&["--mlir-print-local-scope"], tagged).lines() {
        let Some((before, after)) = line.split_once("/bytes_") else { continue };
        let (first, last) = after.split('"').next().unwrap().split_once("_to_").unwrap();
        let function =
            line.split("Flang function root ").nth(1).unwrap().split('"').next().unwrap();
        let key = (function.to_owned(), before.rsplit('/').next().unwrap().to_owned());
        subsets.entry(key).or_default().insert((first.parse().unwrap(), last.parse().unwrap()));
    }
    subsets
}

/// The subsets of global storage. Flang does not divide an equivalence on the stack, and there is
/// nothing to divide: this checks that it comes out as one subset of all its bytes.
fn analyze_subsets(text: &str) -> Subsets {
    assert_eq!(
        run_irlens_on_fir(&["check", "--format", "json"], text).parse_records(),
        [] as [serde_json::Value; 0]
    );
    let mut result = Subsets::new();
    for record in analyze_fir("storage", text) {
        let subsets = record["subsets"].as_array().unwrap();
        let bytes = subsets
            .iter()
            .map(|it| (it["first_byte"].as_u64().unwrap(), it["last_byte"].as_u64().unwrap()));
        if subsets[0]["tag"].as_str().unwrap().starts_with("allocated data/") {
            assert!(bytes.eq([(0, record["size"].as_u64().unwrap() - 1)]), "{record}");
            continue;
        }
        let [function, storage] =
            ["function", "storage"].map(|key| record[key].as_str().unwrap().to_owned());
        result.insert((function, storage), bytes.collect());
    }
    result
}

/// Flang merges subsets across a file by the name of the storage, so a routine whose blocks no other
/// names is as good as alone.
#[test]
fn subsets_match_flang_for_unshared_blocks() {
    let mut compared = 0;
    for seed in list_seeds() {
        let source = Program::new(
            seed,
            ROUTINES_PER_FILE,
            TypeSelection::AllTypes,
            CommonBlockSharing::Private,
        )
        .routines;
        let fir = compile_fortran(&source, "-emit-fir");
        let flang_result = parse_tagged_subsets(&run_fir_opt(&["--fir-add-alias-tags"], &fir));
        assert_eq!(analyze_subsets(&fir), flang_result, "seed {seed}");
        assert_eq!(
            analyze_subsets(&compile_fortran(&source, "-emit-hlfir")),
            flang_result,
            "seed {seed}"
        );
        compared += flang_result.values().map(BTreeSet::len).sum::<usize>();
    }
    println!("{compared} subsets are equal in both forms");
    assert!(compared > ROUTINES_PER_FILE);
}

#[test]
fn subsets_are_never_coarser_than_flang() {
    let (mut all, mut finer) = (0, 0);
    for seed in list_seeds() {
        let source = Program::new(
            seed,
            ROUTINES_PER_FILE,
            TypeSelection::AllTypes,
            CommonBlockSharing::Shared,
        )
        .routines;
        let fir = compile_fortran(&source, "-emit-fir");
        let (flang_result, irlens_result) = (
            parse_tagged_subsets(&run_fir_opt(&["--fir-add-alias-tags"], &fir)),
            analyze_subsets(&fir),
        );
        assert_eq!(
            analyze_subsets(&compile_fortran(&source, "-emit-hlfir")),
            irlens_result,
            "seed {seed}"
        );
        assert!(irlens_result.keys().eq(flang_result.keys()), "seed {seed}");
        for (key, subsets) in &irlens_result {
            for (first, last) in subsets {
                assert!(
                    flang_result[key].iter().any(|(from, to)| from <= first && last <= to),
                    "seed {seed}: {key:?}"
                );
            }
            (all, finer) = (all + 1, finer + usize::from(subsets.len() > flang_result[key].len()));
        }
    }
    println!("{finer} of {all} views of a storage have more subsets than Flang gives them");
    assert!(finer > 0);
}

/// `tco` keeps the tags that it is given only at `-O0`; above that it runs Flang's own pass.
fn optimize_fir(fir: &str) -> String {
    let llvm = run_command(find_tool("tco").args(["-O0", "-", "-o", "-"]), fir).expect_success();
    run_command(find_tool("opt").args(["-O2", "-S"]), llvm).expect_success()
}

fn run_program(llvm: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    let (source, program) = (directory.path().join("program.ll"), directory.path().join("program"));
    std::fs::write(&source, llvm).unwrap();
    run_command(find_tool("flang").arg("-w").arg(source).arg("-o").arg(&program), "")
        .expect_success();
    run_command(&mut std::process::Command::new(program), "").expect_success()
}

#[test]
fn alias_tags_preserve_program_output() {
    for seed in list_seeds() {
        let program = Program::new(
            seed,
            ROUTINES_PER_FILE,
            TypeSelection::Integers,
            CommonBlockSharing::Shared,
        );
        let plain = compile_fortran(&(program.routines + &program.main), "-emit-fir");
        let expected = run_program(&optimize_fir(&plain));
        assert!(expected.lines().collect::<BTreeSet<_>>().len() > ROUTINES_PER_FILE);
        for input in [run_fir_opt(&["--fir-add-alias-tags"], &plain), plain] {
            let tagged = run_passes("alias-tags", &input);
            let mut written = parse_tagged_subsets(&tagged);
            written.retain(|(_, storage), _| !storage.contains("Elocal"));
            assert_eq!(written, analyze_subsets(&input), "seed {seed}");
            let llvm = optimize_fir(&tagged);
            assert!(llvm.contains("/bytes_"));
            assert_eq!(run_program(&llvm), expected, "seed {seed}");
        }
    }
}

#[test]
fn llvm_removes_a_load_with_these_tags_and_not_with_flangs() {
    let example =
        std::fs::read_to_string(get_repository_path("examples/common-block.fir")).unwrap();
    let float_loads = |fir: &str| optimize_fir(fir).matches("load float").count();
    let flang_result = run_fir_opt(&["--fir-add-alias-tags"], &example);
    assert_eq!(float_loads(&flang_result), 1);
    assert_eq!(float_loads(&run_passes("alias-tags", &example)), 0);
    assert_eq!(float_loads(&run_passes("alias-tags", &flang_result)), 0);
}

/// The text as Flang wrote it before it had the storage operand.
fn remove_storage_clauses(text: &str) -> String {
    let line = |line: &str| {
        let Some((head, rest)) = line.split_once(" storage(") else { return format!("{line}\n") };
        let (inputs, results) = rest.split_once(')').unwrap().1.rsplit_once(") -> ").unwrap();
        format!("{head}{}) -> {results}\n", inputs.rsplit_once(", ").unwrap().0)
    };
    text.lines().map(line).collect()
}

#[test]
fn inferred_storage_matches_flang() {
    for seed in list_seeds() {
        let source = Program::new(
            seed,
            ROUTINES_PER_FILE,
            TypeSelection::AllTypes,
            CommonBlockSharing::Shared,
        )
        .routines;
        for form in ["-emit-fir", "-emit-hlfir"] {
            let text = compile_fortran(&source, form);
            let older = remove_storage_clauses(&text);
            for older in [run_fir_opt(&["--mlir-print-op-generic"], &older), older] {
                assert!(analyze_subsets(&older).is_empty());
                assert_eq!(
                    analyze_subsets(&run_fir_opt(&[], &run_passes("infer-storage", &older))),
                    analyze_subsets(&text),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn flang_output_has_no_diagnostics() {
    for options in
        [&["-emit-fir", "-fopenmp", "-fopenmp-version=52"][..], &["-emit-hlfir", "-fopenacc"]]
    {
        // Flang writes a module file where it runs.
        let directory = tempfile::tempdir().unwrap();
        let source = get_repository_path("tests/oracle/fortran/features.f90");
        let text = run_command(
            find_tool("flang")
                .args(["-fc1", "-w", "-o", "-"])
                .args(options)
                .arg(source)
                .current_dir(&directory),
            "",
        )
        .expect_success();
        for text in
            [run_fir_opt(&["--mlir-print-op-generic", "--mlir-print-debuginfo"], &text), text]
        {
            assert_eq!(
                run_irlens_on_fir(&["check", "--format", "json"], &text).expect_success(),
                "",
                "{options:?}"
            );
        }
    }
}

#[test]
fn every_corpus_file_is_lossless_and_every_valid_one_accepted() {
    let files = load_corpus("fir");
    for file in &files {
        let text = std::fs::read_to_string(&file.path).unwrap();
        assert_eq!(
            irlens_syntax::fir::parse(&text).build_green_tree().to_string(),
            text,
            "{}",
            file.path.display()
        );
    }
    let valid =
        files.iter().filter(|file| file.verdict == "valid").map(|file| file.path.to_str().unwrap());
    run_irlens(["check", "--plain", "--deny-warnings"].into_iter().chain(valid), "")
        .expect_success();
}

#[test]
fn formatting_preserves_modules_and_fir_opt_output() {
    for path in sample_valid_files("fir", get_case_count("FIR_FILES", 12)) {
        let text = std::fs::read_to_string(&path).unwrap();
        let format = |text: &str| {
            let file = create_temporary_file("fir", text);
            run_irlens(["fmt", file.path().to_str().unwrap()], "").expect_success();
            std::fs::read_to_string(&file).unwrap()
        };
        let printed = run_fir_opt(&[], &text);
        assert_eq!(run_fir_opt(&[], &format(&text)), printed, "{}", path.display());
        assert_eq!(format(&printed), printed, "{}", path.display());
    }
}
