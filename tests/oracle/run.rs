//! Compares `irlens run` with native execution. `IRLENS_CSMITH_PROGRAMS` is the number of seeds.

use support::{
    command::{run_command, run_irlens},
    get_case_count,
    llvm::{find_tool, generate_csmith_ir},
};

#[test]
fn csmith_programs_print_their_native_checksums() {
    let seed_count = get_case_count("IRLENS_CSMITH_PROGRAMS", 6);
    let mut compared_count = 0;
    for seed in 1..=seed_count {
        for level in ["-O0", "-O2"] {
            let program = generate_csmith_ir(seed, &["--max-funcs", "4"], &[level]);
            let output = run_irlens(["run", "-", "--max-steps", "1000000"], &program);
            // Some csmith programs do not terminate.
            if output.status == Some(124) {
                continue;
            }
            let expected = run_command(find_tool("lli").arg("-O0"), &program).expect_success();
            assert!(expected.starts_with("checksum = "), "seed {seed}: {expected}");
            assert_eq!(output.stdout, expected, "seed {seed} at {level}: {}", output.stderr);
            compared_count += 1;
        }
    }
    assert!(compared_count >= seed_count, "only {compared_count} runs terminated");
}
