//! FIR through the command line and the protocol.

mod dialects;
mod editing;
mod passes;
mod robustness;
mod storage;

use support::{
    command::{ProcessOutput, run_irlens},
    get_repository_path,
};

fn read_example() -> String {
    std::fs::read_to_string(get_repository_path("examples/common-block.fir")).unwrap()
}

/// A function of one block, `@pool_` of 64 bytes, with a declare `%name` for each (name, offset, type).
fn build_function(members: &[(&str, u64, &str)], code: &str) -> String {
    let block = "!fir.ref<!fir.array<64xi8>>";
    let declares = members.iter().map(|(name, offset, ty)| {
        let (ty, target) = match ty.strip_prefix("target ") {
            Some(ty) => (ty, "fortran_attrs = #fir.var_attrs<target>, "),
            None => (*ty, ""),
        };
        let (ty, is_array, is_character) = (format!("!fir.ref<{ty}>"), ty.starts_with("!fir.array"), ty.starts_with("!fir.char"));
        let (operand, operand_types) = match (is_array, is_character) {
            (true, _) => ("(%shape)", ", !fir.shape<1>"),
            (_, true) => (" typeparams %k", ", index"),
            _ => ("", ""),
        };
        format!(
            "  %{name}.at = arith.constant {offset} : index\n  \
               %{name}.byte = fir.coordinate_of %pool, %{name}.at : ({block}, index) -> !fir.ref<i8>\n  \
               %{name}.typed = fir.convert %{name}.byte : (!fir.ref<i8>) -> {ty}\n  \
               %{name} = fir.declare %{name}.typed{operand} storage(%pool[{offset}]) \
               {{{target}uniq_name = \"_QFfE{name}\"}} : ({ty}{operand_types}, {block}) -> {ty}\n"
        )
    });
    format!(
        "fir.global common @pool_(dense<0> : vector<64xi8>) : !fir.array<64xi8>\n\
         func.func @_QPf(%k: index) {{\n  %shape = fir.shape %k : (index) -> !fir.shape<1>\n  \
         %pool = fir.address_of(@pool_) : {block}\n{}{code}  return\n}}\n",
        declares.collect::<String>()
    )
}

fn explain_at(text: &str, needle: &str) -> String {
    let before = &text[..text.find(needle).unwrap()];
    let file = support::command::create_temporary_file("fir", text);
    let (line, column) =
        (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().len() + 1);
    run_irlens(["explain", &format!("{}:{line}:{column}", file.path().display())], "")
        .expect_success()
}

fn run_passes(passes: &str, text: &str) -> ProcessOutput {
    support::command::run_irlens_on_fir(&["transform", "--passes", passes], text)
}
