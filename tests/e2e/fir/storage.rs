//! Sizes, subsets, alias queries, and how they are explained.

use serde_json::json;
use support::command::{analyze_fir, run_irlens_on_fir};

use super::{build_function, explain_at, read_example};

/// Each subset of the first storage, as `first-last:names`.
fn format_subsets(text: &str) -> Vec<String> {
    let records = analyze_fir("storage", text);
    let subsets = records[0]["subsets"].as_array().unwrap().iter().map(|subset| {
        let names = subset["members"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap().rsplit('E').next().unwrap());
        format!(
            "{}-{}:{}",
            subset["first_byte"],
            subset["last_byte"],
            names.collect::<Vec<_>>().join(",")
        )
    });
    subsets.collect()
}

#[test]
fn subsets_are_formed_per_function() {
    let records = analyze_fir("storage", &read_example());
    assert_eq!(format_subsets(&read_example()), ["0-23:head,tail,u,v", "24-27:w"]);
    assert_eq!(
        (&records[1]["function"], &records[1]["storage"]),
        (&json!("_QPclear"), &json!("pool_"))
    );
    assert_eq!(records[1]["subsets"][0]["members"], json!(["_QFclearEwhole"]));
}

#[test]
fn adjacent_and_empty_members_do_not_merge() {
    let members =
        [("a", 0, "f32"), ("twin", 0, "i32"), ("empty", 4, "!fir.array<0xf32>"), ("b", 4, "f32")];
    assert_eq!(format_subsets(&build_function(&members, "")), ["0-3:a,twin", "4-7:b"]);
}

#[test]
fn member_of_unknown_size_extends_to_storage_end() {
    let members = [("a", 0, "f32"), ("open", 4, "!fir.array<?xf32>"), ("b", 40, "f32")];
    assert_eq!(format_subsets(&build_function(&members, "")), ["0-3:a", "4-63:open,b"]);
}

#[test]
fn sizes_follow_the_kind_map_and_the_layout() {
    let record = "!fir.type<t{a:i8,b:f64,c:i16}>";
    for (attributes, ty, size) in [
        ("", "f80", 16),
        ("", "complex<f80>", 32),
        ("", "!fir.logical<2>", 2),
        ("", "!fir.char<4,3>", 12),
        ("", record, 24),
        ("", "!fir.type<t<{a:i8,b:f64}>>", 9),
        ("", "!fir.array<2x!fir.type<t{a:i32,b:i8}>>", 16),
        ("", "!fir.box<!fir.ptr<f32>>", 24),
        (r#"fir.kindmap = "a1:16,l4:8""#, "!fir.char<1,5>", 10),
        (r#"fir.kindmap = "a1:16,l4:8""#, "!fir.logical<4>", 1),
        (r#"llvm.data_layout = "e-p:32:32-f64:32:64-f80:32""#, record, 16),
        (r#"llvm.target_triple = "i386-pc-linux-gnu""#, "f80", 12),
        ("dlti.dl_spec = #dlti.dl_spec<f64 = dense<[32, 64]> : vector<2xi64>>", record, 16),
        ("dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<f80, dense<32> : vector<2xi64>>>", "f80", 12),
    ] {
        let text = format!(
            "module attributes {{{attributes}}} {{\n{}}}\n",
            build_function(&[("a", 0, ty)], "")
        );
        assert_eq!(format_subsets(&text), [format!("0-{}:a", size - 1)], "{ty} with {attributes}");
    }
}

#[test]
fn proposed_form_works_outside_any_function() {
    let text = r#"%area = fir.alloca !fir.array<12xi8> {uniq_name = "_QFgEx"}
%start = fir.convert %area : (!fir.ref<!fir.array<12xi8>>) -> !fir.ptr<f64>
%rest = some.address : !fir.ptr<f64>
%x:2 = hlfir.declare %start (storage %area+0) {uniq_name = "_QFgEx"} : (!fir.ptr<f64>) -> (!fir.ptr<f64>, !fir.ptr<f64>)
%y:2 = hlfir.declare %rest (storage %area+4) {uniq_name = "_QFgEy"} : (!fir.ptr<f64>) -> (!fir.ptr<f64>, !fir.ptr<f64>)
"#;
    assert_eq!(format_subsets(text), ["0-11:x,y"]);
    assert!(
        run_irlens_on_fir(&["graph", "tbaa"], text)
            .expect_success()
            .contains("allocated data/_QFgEx/bytes_0_to_11")
    );
}

#[test]
fn hovers_show_the_map_the_chain_and_the_tag() {
    let text = read_example();
    let declare = explain_at(&text, "fir.declare %12");
    for expected in [
        "Declares variable `u` in procedure `fill`.",
        "COMMON `/pool/`, 28 bytes",
        "> u     ················████········  16 to 19  subset 1",
        "`u` and `v` are joined through `tail`",
        "`global data` → `global data/pool_` → `global data/pool_/bytes_0_to_23`",
    ] {
        assert!(declare.contains(expected), "{expected} is not in {declare}");
    }
    assert!(explain_at(&text, "fir.load %19").contains("Reads `w`, bytes 24 to 27"));
    let block = explain_at(&text, "@pool_(");
    assert!(block.contains("as `fill` sees it") && block.contains("as `clear` sees it"), "{block}");
    assert!(explain_at(&text, "!fir.array<7xf32>>").contains("28 bytes, aligned to 4"));
}

#[test]
fn unique_names_are_decoded() {
    for (name, expected) in [
        (
            "_QMgridSfineFstepPinner",
            "procedure `inner` in procedure `step` in submodule `fine` in module `grid`",
        ),
        ("_QFB2Ex", "variable `x` in block `2` in the main program"),
        ("_QMgridECpi", "constant `pi` in module `grid`"),
    ] {
        assert!(
            explain_at(&format!("fir.global @{name} : f32\n"), "@_Q").contains(expected),
            "{name}"
        );
    }
}

#[test]
fn subsets_tag_is_explained_in_llvm_ir() {
    let text = "define void @f(ptr %p) {\n  store i32 0, ptr %p, !tbaa !0\n  ret void\n}\n!0 = !{!1, !1, i64 0}\n\
                !1 = !{!\"global data/blk_/bytes_4_to_7\", !2, i64 0}\n!2 = !{!\"Flang function root _QPf\"}\n";
    let file = support::command::create_temporary_file("ll", text);
    for location in ["2", "2:31", "5", "6:12"] {
        let hover = support::command::run_irlens(
            ["explain", &format!("{}:{location}", file.path().display())],
            "",
        )
        .expect_success();
        assert!(hover.contains("bytes 4 to 7 of COMMON `/blk/`"), "{location}: {hover}");
    }
}

#[test]
fn alias_queries_use_offsets_members_and_allocations() {
    let members = [
        ("wide", 0, "f64"),
        ("high", 4, "f32"),
        ("list", 8, "!fir.array<4xf32>"),
        ("third", 16, "f32"),
    ];
    let element = |subscript| {
        format!(
            "%p = fir.array_coor %list(%shape) {subscript} : (!fir.ref<!fir.array<4xf32>>, !fir.shape<1>, index) -> !fir.ref<f32>\n"
        )
    };
    for (setup, other, expected) in [
        (element("%k"), "%high : !fir.ref<f32>", "no"),
        (element("%k"), "%third : !fir.ref<f32>", "may"),
        (
            format!("%c3 = arith.constant 3 : index\n{}", element("%c3")),
            "%third : !fir.ref<f32>",
            "must",
        ),
        (
            format!("%c2 = arith.constant 2 : index\n{}", element("%c2")),
            "%third : !fir.ref<f32>",
            "no",
        ),
        (
            "%p = fir.convert %high : (!fir.ref<f32>) -> !fir.ref<f32>\n".into(),
            "%wide : !fir.ref<f64>",
            "partial",
        ),
        ("%p = fir.alloca f32\n".into(), "%wide : !fir.ref<f64>", "no"),
        ("%p = fir.convert %k : (index) -> !fir.ref<f32>\n".into(), "%wide : !fir.ref<f64>", "may"),
    ] {
        let text = build_function(
            &members,
            &format!("{setup}%v = fir.load %p : !fir.ref<f32>\n%w = fir.load {other}\n"),
        );
        let records = analyze_fir("alias", &text);
        assert_eq!(records[0]["result"], expected, "{setup}{other}: {}", records[0]);
    }
}

#[test]
fn subscripts_use_the_shape_operand() {
    const GRID: &str = "!fir.ref<!fir.array<4x4xi32>>";
    let by_designate = format!(
        "%s = fir.shape_shift %c0, %c4, %c0, %c4 : (index, index, index, index) -> !fir.shapeshift<2>
%d:2 = hlfir.declare %m(%s) {{uniq_name = \"_QEa\"}} : ({GRID}, !fir.shapeshift<2>) -> (!fir.box<!fir.array<4x4xi32>>, {GRID})
%p = hlfir.designate %d#1 (%c2, %c0) : ({GRID}, index, index) -> !fir.ref<i32>"
    );
    let by_array_coor = format!(
        "%s = fir.shape %c2, %c2 : (index, index) -> !fir.shape<2>
%p = fir.array_coor %m(%s) %c1, %c2 : ({GRID}, !fir.shape<2>, index, index) -> !fir.ref<i32>"
    );
    let constants = [0, 1, 2, 4].map(|n| format!("%c{n} = arith.constant {n} : index\n")).concat();
    for third in [by_designate, by_array_coor] {
        let text = format!(
            "func.func @f(%m: {GRID}) {{\n{constants}{third}
%q = fir.coordinate_of %m, %c2, %c0 : ({GRID}, index, index) -> !fir.ref<i32>
%v = fir.load %p : !fir.ref<i32>
%w = fir.load %q : !fir.ref<i32>
return\n}}\n"
        );
        assert_eq!(analyze_fir("alias", &text)[0]["result"], "must", "{third}");
    }
}

#[test]
fn assignment_writes_the_data_of_allocatables() {
    const BOX: &str = "!fir.box<!fir.heap<i32>>";
    let holder = format!("!fir.type<holder{{data:{BOX}}}>");
    for (ty, from, mode, expected) in [
        (BOX, "i32", "realloc", "may"),
        (&holder, &holder, "", "may"),
        ("!fir.type<plain{n:i32}>", "!fir.type<plain{n:i32}>", "", "no"),
    ] {
        let text = format!(
            "func.func @f(%x: !fir.ref<{from}>) {{
%to = fir.alloca {ty}
%data = fir.allocmem i32
%local = fir.alloca i32
fir.call @attach(%to, %data) : (!fir.ref<{ty}>, !fir.heap<i32>) -> ()
hlfir.assign %x to %to {mode} : !fir.ref<{from}>, !fir.ref<{ty}>
%v = fir.load %data : !fir.heap<i32>
%w = fir.load %local : !fir.ref<i32>
return\n}}
func.func private @attach(!fir.ref<{ty}>, !fir.heap<i32>)\n"
        );
        let records = analyze_fir("alias", &text);
        assert_eq!([&records[0]["result"], &records[1]["result"]], [expected, "no"], "{ty}");
    }
}

#[test]
fn pointer_may_alias_only_targets() {
    let members =
        [("p", 0, "!fir.box<!fir.ptr<f32>>"), ("seen", 24, "target f32"), ("hidden", 28, "f32")];
    let code = "%box = fir.load %p : !fir.ref<!fir.box<!fir.ptr<f32>>>
%data = fir.box_addr %box : (!fir.box<!fir.ptr<f32>>) -> !fir.ptr<f32>
%v = fir.load %data : !fir.ptr<f32>
fir.store %v to %seen : !fir.ref<f32>
fir.store %v to %hidden : !fir.ref<f32>\n";
    let text = build_function(&members, code).replace(
        "{uniq_name = \"_QFfEp\"",
        "{fortran_attrs = #fir.var_attrs<pointer>, uniq_name = \"_QFfEp\"",
    );
    let records = analyze_fir("alias", &text);
    assert_eq!([&records[3]["result"], &records[4]["result"]], ["may", "no"]);

    // An inlined call may take a variable for a TARGET dummy argument, and point to that.
    let target_dummy = "%scope = fir.dummy_scope : !fir.dscope
%dummy = fir.declare %hidden dummy_scope %scope {fortran_attrs = #fir.var_attrs<target>, uniq_name = \"_QFgEd\"} : (!fir.ref<f32>, !fir.dscope) -> !fir.ref<f32>
%box = ";
    let member = text.replace("%box = ", target_dummy);
    let local =
        member.replace("%hidden dummy", "%local dummy").replace("to %hidden", "to %local").replace(
            "%scope = ",
            "%slot = fir.alloca f32
%local = fir.declare %slot {uniq_name = \"_QFfEl\"} : (!fir.ref<f32>) -> !fir.ref<f32>
%scope = ",
        );
    for text in [member, local] {
        assert_eq!(analyze_fir("alias", &text)[4]["result"], "may", "{text}");
    }
}

#[test]
fn graphs_show_the_tree_and_structured_control_flow() {
    let tree = run_irlens_on_fir(&["graph", "tbaa", "--function", "_QPfill"], &read_example())
        .expect_success();
    assert!(tree.contains("pool_/bytes_24_to_27") && !tree.contains("bytes_0_to_27"), "{tree}");
    assert_eq!(tree.matches(" -> ").count(), 6);
    let code = "  fir.do_loop %i = %k to %k step %k {\n  }\n  cf.br ^exit\n^exit:\n";
    let flow = run_irlens_on_fir(&["graph", "cfg"], &build_function(&[], code)).expect_success();
    assert!(
        flow.contains("cluster")
            && flow.contains("^exit")
            && flow.contains("n1 -> n1 [style=dashed]"),
        "{flow}"
    );
}
