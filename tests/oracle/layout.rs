//! Layout strings, default layouts and type sizes. `IRLENS_LAYOUTS` sets how many are generated.

use fastrand::Rng;
use irlens_target::{LlvmVersion, Target, layout, layout::DataLayout};
use support::{
    command::{analyze_llvm, run_command},
    get_case_count,
    llvm::{assemble_module, find_tool},
};

fn choose_word<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// A specifier that is well-formed, apart from chance conflicts with others.
fn generate_specifier(rng: &mut Rng) -> String {
    let (abi, space) = (8 << rng.u32(..5), rng.u32(1..4));
    let preferred = abi << rng.u32(..2);
    match rng.u32(..12) {
        0 => format!("p:{}:{abi}", choose_word(rng, &["16", "32", "48", "64"])),
        1 => {
            let (flags, name) = (
                choose_word(rng, &["", "u", "e", "eu"]),
                choose_word(rng, &["", "", "(a)", "(b)"]),
            );
            format!(
                "p{flags}{space}{name}:{}:{abi}:{preferred}:16",
                choose_word(rng, &["20", "32", "128"])
            )
        }
        2 | 3 => format!(
            "i{}:{abi}:{preferred}",
            choose_word(rng, &["1", "16", "24", "32", "64", "128"])
        ),
        4 => format!("f{}:{abi}", choose_word(rng, &["16", "32", "64", "80", "128"])),
        5 => format!("v{}:{abi}", choose_word(rng, &["16", "64", "96", "128", "256"])),
        6 => format!("a:{}:{preferred}", abi * rng.u32(..2)),
        7 => format!("{}{abi}", choose_word(rng, &["S", "Fi", "Fn", "n8:"])),
        8 => format!("{}{space}", choose_word(rng, &["A", "G", "P", "ni:", "ni:1:"])),
        _ => choose_word(rng, &["e", "E", "m:e", "m:o", "m:x", "s0:64", "a0:0"]).to_owned(),
    }
}

fn generate_layout(rng: &mut Rng) -> String {
    (0..rng.usize(1..6)).map(|_| generate_specifier(rng)).collect::<Vec<_>>().join("-")
}

fn mutate_string(rng: &mut Rng, text: &mut String) {
    const PIECES: &[&str] = &[
        "", "", ":", "-", "0", "1", "8", "24", "(", ")", "A", "u", "e", "i", "+", "65536",
        "16777216",
    ];
    let start = rng.usize(..=text.len());
    let end = (start + rng.usize(..3)).min(text.len());
    text.replace_range(start..end, choose_word(rng, PIECES));
}

#[test]
fn generated_layout_verdicts_match_llvm() {
    let mut rng = Rng::with_seed(22);
    let mut verdicts = [0, 0];
    for _ in 0..get_case_count("IRLENS_LAYOUTS", 200) {
        let mut text = generate_layout(&mut rng);
        (0..rng.usize(..3)).for_each(|_| mutate_string(&mut rng, &mut text));
        let llvm_result = assemble_module(format!("target datalayout = \"{text}\""));
        let errors = layout::find_fatal_error(&text, LlvmVersion::from_clamped_major(22).into());
        assert_eq!(
            errors.is_none(),
            llvm_result.is_success(),
            "{text}: {errors:?} {}",
            llvm_result.stderr
        );
        assert!(
            errors.iter().all(|it| !it.range.is_empty() && it.range.end <= text.len()),
            "{text}"
        );
        verdicts[usize::from(llvm_result.is_success())] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 0));
}

#[rustfmt::skip]
const TRIPLES: &[&str] = &[
    "x86_64-unknown-linux-gnu", "x86_64-unknown-linux-gnux32", "x86_64-apple-macosx14",
    "x86_64-pc-windows-msvc", "i686-unknown-linux-gnu", "i386-apple-darwin", "i686-pc-windows-msvc",
    "i686-w64-windows-gnu", "i586-intel-elfiamcu", "aarch64-unknown-linux-gnu", "arm64-apple-ios",
    "aarch64_be-unknown-linux-gnu_ilp32", "arm64_32-apple-watchos", "arm64ec-pc-windows-msvc",
    "armv7-unknown-linux-gnueabihf", "armv7-apple-ios", "armv7k-apple-watchos", "armebv7-none-none-eabi",
    "thumbv7em-apple-darwin", "thumbv7-pc-windows-msvc", "arm-unknown-netbsd", "amdgcn-amd-amdhsa",
    "r600--", "nvptx-nvidia-cuda", "nvptx64-nvidia-cuda", "spirv32--", "spirv64-amd-amdhsa",
    "spirv64-intel-", "spirv1.6-unknown-vulkan", "riscv32--", "riscv64-unknown-linux-gnu",
    "powerpc-unknown-linux-gnu", "powerpc-ibm-aix", "powerpc64-ibm-aix", "powerpc64-unknown-linux-musl",
    "powerpc64-unknown-freebsd", "powerpc64le-unknown-linux-gnu", "mips--", "mipsisa32r6el--",
    "mips64el--", "mips64-unknown-linux-gnuabin32", "wasm32-unknown-emscripten", "wasm64--",
    "loongarch32--", "loongarch64--", "sparc--", "sparcv9--", "s390x-ibm-linux", "s390x-ibm-zos",
    "bpfel--", "bpfeb--", "avr--", "hexagon--", "lanai--", "m68k--", "msp430--", "ve--", "xcore--",
    "xtensa--",
];

#[test]
fn default_layouts_match_opt() {
    for triple in TRIPLES {
        let printed =
            run_command(find_tool("opt").arg("-S"), format!("target triple = \"{triple}\""))
                .expect_success();
        let line = format!(
            "target datalayout = \"{}\"",
            Target::from_triple(triple).default_layout(LlvmVersion::from_clamped_major(22))
        );
        assert!(printed.contains(&line), "{triple}: irlens has {line}, and LLVM\n{printed}");
    }
}

#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "i1", "i8", "i17", "i32", "i64", "i65", "i256", "half", "double", "x86_fp80", "fp128", "ptr",
    "ptr addrspace(1)", "ptr addrspace(2)", "<3 x i32>", "<9 x i1>", "<2 x ptr>", "<4 x double>",
    "target(\"spirv.Event\")", "target(\"dx.Padding\", 3)", "target(\"spirv.Type\", 1, 8, 16)",
];

fn generate_type(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..if depth == 0 { 1 } else { 4 }) {
        0 | 1 => choose_word(rng, LEAVES).to_owned(),
        2 => format!("[{} x {}]", rng.u32(..4), generate_type(rng, depth - 1)),
        _ => generate_struct(rng, depth - 1),
    }
}

fn generate_struct(rng: &mut Rng, depth: u32) -> String {
    let fields =
        (0..rng.u32(..5)).map(|_| generate_type(rng, depth)).collect::<Vec<_>>().join(", ");
    if rng.u32(..4) == 0 { format!("<{{ {fields} }}>") } else { format!("{{ {fields} }}") }
}

/// LLVM folds a `getelementptr` of a pointer to its offset in bytes.
#[test]
fn sizes_alignments_and_offsets_agree() {
    let mut rng = Rng::with_seed(22);
    for _ in 0..get_case_count("IRLENS_LAYOUTS", 200) / 10 {
        let layout = format!("{}-p9:64:64", generate_layout(&mut rng));
        if !DataLayout::parse(&layout).1.is_empty() {
            continue;
        }
        let mut text = format!("target datalayout = \"{layout}\"\n");
        text.extend(
            (0..20).map(|index| format!("%t{index} = type {}\n", generate_struct(&mut rng, 2))),
        );
        let records = analyze_llvm("layout", &text);
        let (mut gep_operands, mut irlens_result) = (Vec::new(), Vec::new());
        for record in records.iter().filter(|record| record["kind"] == "type") {
            let name = record["name"].as_str().unwrap();
            gep_operands.push(format!("{name}, ptr addrspace(9) null, i32 1"));
            gep_operands.push(format!("{{ i8, {name} }}, ptr addrspace(9) null, i32 0, i32 1"));
            irlens_result.extend([&record["size"], &record["align"]]);
            for field in record["fields"].as_array().unwrap() {
                gep_operands
                    .push(format!("{name}, ptr addrspace(9) null, i32 0, i32 {}", field["index"]));
                irlens_result.push(&field["offset"]);
            }
        }
        for (index, operands) in gep_operands.iter().enumerate() {
            text += &format!(
                "define i64 @f{index}() {{ %p = getelementptr {operands} %n = ptrtoint ptr addrspace(9) %p to i64 ret i64 %n }}\n"
            );
        }
        let folded = run_command(find_tool("opt").args(["-S", "-passes=instsimplify"]), &text)
            .expect_success();
        let llvm_result: Vec<_> =
            folded.lines().filter_map(|it| it.strip_prefix("  ret i64 ")).collect();
        assert!(irlens_result.len() >= 40);
        assert_eq!(
            irlens_result.iter().map(ToString::to_string).collect::<Vec<_>>(),
            llvm_result,
            "{text}"
        );
    }
}
