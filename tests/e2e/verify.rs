//! The verifier's fixes and explanations, its rules across chunks, and the control-flow analyses.
//! Its verdicts are in `tests/cases/verify`.

use std::fmt::Write;

use irlens_base::apply_edits;
use irlens_db::Language;
use irlens_llvm::{
    BlockId,
    cfg::{Cfg, FunctionAnalyses},
};
use support::{command::run_irlens, document::open_chunked, get_repository_path, list_files};

fn collect_messages(text: &str, chunk_size: usize) -> Vec<String> {
    let diagnostics =
        irlens_ide::collect_diagnostics(&open_chunked(text, Language::Llvm, chunk_size));
    diagnostics.into_iter().map(|reported| reported.diagnostic.message).collect()
}

/// The text has one error, and the fix with this title turns `old` into `new`, which is valid.
#[track_caller]
fn check_fix(text: &str, title: &str, old: &str, new: &str) {
    for ending in ["\n", "\r\n"] {
        let (text, expected) =
            (text.replace('\n', ending), text.replace(old, new).replace('\n', ending));
        let document = open_chunked(&text, Language::Llvm, 1);
        let [reported] = &irlens_ide::collect_diagnostics(&document)[..] else {
            panic!("{:?}", collect_messages(&text, 1))
        };
        let fixes = irlens_ide::collect_fixes(&document, &reported.diagnostic);
        let titles: Vec<_> = fixes.iter().map(|fix| &fix.title).collect();
        let fix =
            fixes.iter().find(|fix| fix.title == title).unwrap_or_else(|| panic!("{titles:?}"));
        let fixed = apply_edits(&text, &fix.resolve_edits(&document).unwrap());
        assert_eq!(fixed, expected);
        assert_eq!(collect_messages(&fixed, 1), [""; 0]);
    }
}

fn build_function(code: &str) -> String {
    format!("define void @f(ptr %p, i1 %c) {{\nentry:\n{code}\nret void\n}} ; end\n")
}

#[test]
fn misspelled_names_suggest_closest_match() {
    let calls =
        build_function("call void @relaese()\ncall void @relaese()") + "declare void @release()\n";
    check_fix(&calls, "Write `@release`", "@relaese", "@release");
    let twice = build_function("%size = add i8 1, 1\n%a = add i8 %sixe, 1\n%b = add i8 %sixe, 2");
    check_fix(&twice, "Write `%size`", "%sixe", "%size");
    let own_result = build_function("%total2 = add i8 1, 1\n%total1 = add i8 %total, 1");
    check_fix(&own_result, "Write `%total2`", "%total,", "%total2,");
    let intrinsic = build_function("%n = call i8 @llvm.ctpob.i8(i8 1)");
    check_fix(&intrinsic, "Write `@llvm.ctpop.i8`", "ctpob", "ctpop");
    let local_of_that_name =
        "%pair = type {}\n".to_owned() + &build_function("%piar = alloca %piar");
    check_fix(&local_of_that_name, "Write `%pair`", "alloca %piar", "alloca %pair");
    check_fix(
        "$group = comdat any\n@g = global i8 0, comdat($grup)\n",
        "Write `$group`",
        "$grup",
        "$group",
    );
}

#[test]
fn undefined_names_can_be_declared() {
    let call = build_function("%n = call i32 (ptr, ...) @printf(ptr %p, i8 1)");
    check_fix(&call, "Declare `@printf`", "; end", "; end\n\ndeclare i32 @printf(ptr, ...)");
    let call = build_function("call fastcc addrspace(2) void @\"a b\"()");
    check_fix(
        &call,
        "Declare `@\"a b\"`",
        "; end",
        "; end\n\ndeclare fastcc void @\"a b\"() addrspace(2)",
    );
    let call = build_function("call void dso_local_equivalent @g()");
    check_fix(&call, "Declare `@g`", "; end", "; end\n\ndeclare void @g()");
    let load = build_function("%n = load i16, ptr addrspace(1) @g");
    check_fix(&load, "Declare `@g`", "define", "@g = external addrspace(1) global i16\n\ndefine");
    check_fix("@g = global i8 0, comdat\n", "Define `$g`", "@g =", "$g = comdat any\n\n@g =");
    let variable = "@g = external global %t\n";
    check_fix(variable, "Define `%t` as an opaque struct", "@g =", "%t = type opaque\n\n@g =");
}

#[test]
fn instruction_and_keyword_fixes_apply() {
    for (code, title, old, new) in [
        ("store ptr nul, ptr %p", "Write `null`", "nul,", "null,"),
        ("br label %for.end\nfor.end ; no colon", "Write `for.end:`", "for.end ;", "for.end: ;"),
        ("%add = add float 1.0, 2.0", "Write `fadd`", "= add", "= fadd"),
        ("%n = bitcast ptr %p to i64", "Write `ptrtoint`", "bitcast", "ptrtoint"),
        ("%n = trunc i8 1 to i32", "Write `sext`", "trunc", "sext"),
        ("%q = getelementptr { i8 }, ptr %p, i8 1, i64 0", "Write `i32 0`", "i64 0", "i32 0"),
        ("store atomic i32 0, ptr %p release", "Add `align 4`", "release", "release, align 4"),
        ("call nsz nnan void %p()", "Remove `nsz nnan`", " nsz nnan", ""),
        ("call void %p(i8 nonnull 0)", "Remove `nonnull`", " nonnull", ""),
    ] {
        check_fix(&build_function(code), title, old, new);
    }
    check_fix("@hidden = private hidden global i8 0\n", "Remove `hidden`", " hidden", "");
    let cast = "ptr addrspacecast (ptr addrspace(1) @g to ptr)";
    let flat = "@g = addrspace(1) global i8 0\n@p = global ptr @g\n";
    check_fix(flat, "Convert it with `addrspacecast`", "ptr @g", cast);
}

#[test]
fn invalid_edge_reports_one_error_for_all_phis() {
    let build_phis = |entries: &str| {
        build_function(&format!(
            "br i1 %c, label %a, label %b\na:\nbr label %b\nb:\n%x = phi i8 {entries}\n%y = phi i8 {entries}"
        ))
    };
    check_fix(
        &build_phis("[ 0, %a ]"),
        "Add an entry for `%entry`",
        "%a ]",
        "%a ], [ poison, %entry ]",
    );
    check_fix(&build_phis("[ 0, %a ], [ 1, %b ]"), "Write `%entry`", "%b ]", "%entry ]");
    let title = "Remove the entry for `%b`";
    check_fix(&build_phis("[ 0, %a ], [ 1, %b ], [ 2, %entry ]"), title, " [ 1, %b ],", "");
    check_fix(&build_phis("[ 1, %b ], [ 0, %a ], [ 2, %entry ]"), title, " [ 1, %b ],", "");
}

#[test]
fn dominance_error_names_a_shortest_path_around_the_definition() {
    let mut code =
        "br i1 %c, label %made, label %b0\nmade:\n%x = add i8 0, 0\nbr label %b40000\n".to_owned();
    for block in 0..40_000 {
        writeln!(code, "b{block}:\nbr i1 %c, label %b{}, label %b{}", block + 1, block / 2)
            .unwrap();
    }
    let text = build_function(&(code + "b40000:\nstore i8 %x, ptr %p\nstore i8 %x, ptr %p"));
    let path = "%entry -> %b0 -> %b1 -> %b2 -> ... -> %b39997 -> %b39998 -> %b39999 -> %b40000";
    assert_eq!(collect_messages(&text, 1), [format!("`%x` is not defined on the path `{path}`")]);
}

#[test]
fn errors_do_not_depend_on_chunk_boundaries() {
    for path in list_files(&get_repository_path("tests/cases/verify"), &["ll"]) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(
            collect_messages(&text, 1),
            collect_messages(&text, 1 << 20),
            "{}",
            path.display()
        );
    }
}

#[test]
fn long_type_or_alias_cycle_reports_one_error() {
    const LENGTH: usize = 20_000;
    let build_cycle = |line: fn(usize, usize) -> String| -> String {
        (0..LENGTH).map(|index| line(index, (index + 1) % LENGTH)).collect()
    };
    let types = build_cycle(|index, next| format!("%t{index} = type {{ %t{next} }}\n"));
    let aliases = build_cycle(|index, next| format!("@a{index} = alias i8, ptr @a{next}\n"));
    assert_eq!([types, aliases].map(|text| collect_messages(&text, 1 << 17).len()), [1, 1]);
}

#[test]
fn pass_dump_may_reference_undefined_names() {
    let code = build_function(
        "call void @g(ptr @h) #0, !note !7\n%q = getelementptr %t, ptr %p, i8 0, i32 3",
    );
    let dump = format!("; *** IR Dump After SROAPass on f ***\n{code}");
    assert_eq!(run_irlens(["check", "--format", "json", "-"], dump).parse_records().len(), 0);
}

/// The blocks that can be reached from `start` without entering `avoided`.
fn collect_reachable_blocks(cfg: &Cfg, start: BlockId, avoided: Option<BlockId>) -> Vec<BlockId> {
    let (mut visited, mut worklist) = (Vec::new(), vec![start]);
    while let Some(block) = worklist.pop() {
        if Some(block) != avoided && !visited.contains(&block) {
            visited.push(block);
            worklist.extend(cfg.get_successors(block));
        }
    }
    visited
}

#[test]
fn dominators_and_loops_match_their_definitions() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let count = rng.usize(1..14);
        let mut code = "br label %b0\n".to_owned();
        for block in 0..count {
            let (near, any) = (rng.usize(block..=count.min(block + 2)), rng.usize(..=count));
            writeln!(code, "b{block}:\nbr i1 %c, label %b{near}, label %b{any}").unwrap();
        }
        let text = build_function(&format!("{code}b{count}:"));
        let document = open_chunked(&text, Language::Llvm, 1 << 20);
        let chunk = document.chunks().next().unwrap();
        let module = chunk.module();
        check_graph(&FunctionAnalyses::new(&module, &chunk.items().unwrap().globals[0]), &text);
    }
}

fn check_graph(function: &FunctionAnalyses, text: &str) {
    let (cfg, loops) = (function.cfg(), function.loops());
    let reachable = collect_reachable_blocks(cfg, BlockId::ENTRY, None);
    for &header in &reachable {
        let reachable_without_header = collect_reachable_blocks(cfg, BlockId::ENTRY, Some(header));
        let is_latch = |block: &&BlockId| {
            reachable.contains(block) && !reachable_without_header.contains(block)
        };
        let latches: Vec<_> = cfg.get_predecessors(header).iter().filter(is_latch).collect();
        let natural_loop =
            loops.get_innermost_loop(header).filter(|natural_loop| natural_loop.header() == header);
        assert_eq!(natural_loop.is_some(), !latches.is_empty(), "{text}");
        for &block in &reachable {
            assert_eq!(
                function.dominators().dominates(header, block),
                !reachable_without_header.contains(&block),
                "{text}"
            );
            let Some(natural_loop) = natural_loop else { continue };
            let reachable_from_block = collect_reachable_blocks(cfg, block, Some(header));
            let is_inside =
                block == header || latches.iter().any(|latch| reachable_from_block.contains(latch));
            assert_eq!(natural_loop.contains(block), is_inside, "{text}");
            assert_eq!(natural_loop.blocks().contains(&block), is_inside, "{text}");
        }
    }
}
