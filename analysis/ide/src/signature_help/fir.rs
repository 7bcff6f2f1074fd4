//! Signature help in FIR calls.

use irlens_base::{DependencyKind, Symbol, TextRange, TextSize};
use irlens_syntax::{fir, fir::SyntaxKind as K};

use super::SignatureHelp;
use crate::{cursor::fir::FirCursorContext, names::fir::format_symbol};

pub(super) fn compute_signature_help(cursor: &FirCursorContext) -> Option<SignatureHelp> {
    let last_token_end =
        TextSize::of(cursor.lowered.text[..cursor.offset.into()].trim_end_matches([' ', '\t']));
    let function = cursor.module.find_function_at(cursor.lowered, last_token_end)?;
    let op = function.get_op(function.body.find_op_at(last_token_end)?);
    let (callee, range) =
        op.symbol.filter(|&(_, range)| op.name.ends_with("call") && range.end() < cursor.offset)?;
    let arguments = cursor.lowered.text[TextRange::new(range.end(), cursor.offset)]
        .trim_start()
        .strip_prefix('(')?;
    if arguments.contains(')') {
        return None;
    }
    let target = cursor.module.find_definition(
        Symbol::Global(callee),
        function.table,
        DependencyKind::Interface,
    )?;

    let parse = fir::parse(target.interface());
    let header = parse.root().find_child(K::Op)?;
    let inputs = header.children().take_while(|child| child.kind() != K::Arrow);
    let parameters = inputs.flat_map(|child| match child.kind() {
        K::Parameter => vec![child.text().to_owned()],
        K::TypeList => child
            .children()
            .filter(|child| child.kind().is_type())
            .map(|child| child.text().to_owned())
            .collect(),
        _ => Vec::new(),
    });
    let results = header.children().skip_while(|child| child.kind() != K::Arrow).nth(1);
    let tail = results.map_or(")".to_owned(), |results| format!(") -> {}", results.text()));
    let mut help =
        SignatureHelp::new(&format!("{}(", format_symbol(&callee.text())), parameters, &tail);
    help.active =
        Some(arguments.matches(',').count()).filter(|&active| active < help.parameters.len());
    Some(help)
}
