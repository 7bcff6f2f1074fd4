//! Signature help for calls, specialized metadata nodes and instructions.

use irlens_base::{Name, TextSize};
use irlens_db::Document;
use irlens_llvm::Intrinsic;
use irlens_syntax::ll::{MdKind, SyntaxKind as K, Token};

use super::SignatureHelp;
use crate::{
    completion::llvm::context::CompletionContext,
    reference::llvm::find_entry,
    render::{demangle::demangle, markdown},
};

/// A bracket that is still open at the cursor, or the statement itself.
#[derive(Default)]
struct OpenBracket {
    /// The token before a parenthesis.
    preceding_token: Option<Token>,
    comma_count: usize,
    last_label: Option<Token>,
}

pub(super) fn compute_signature_help(
    document: &Document,
    offset: TextSize,
) -> Option<SignatureHelp> {
    let context = CompletionContext::new(document, offset)?;
    let text = |token: Token| &context.statement_prefix[token.range()];
    let open = find_open_brackets(&context.tokens);
    let enclosing = open.iter().rev().find_map(|open| {
        let leader = open.preceding_token?;
        match leader.kind {
            K::GlobalName if context.function.is_some() => {
                build_call_help(&context, text(leader), open.comma_count)
            }
            K::MdName => build_metadata_help(text(leader), open.last_label.map(text)),
            K::Op(opcode) if opcode.is_debug_record() => {
                build_instruction_help(text(leader), open.comma_count)
            }
            _ => None,
        }
    });
    enclosing.or_else(|| {
        context.function?;
        let opcode = context.tokens.iter().find(|token| matches!(token.kind, K::Op(_)))?;
        build_instruction_help(text(*opcode), open[0].comma_count)
    })
}

/// The outermost first.
fn find_open_brackets(tokens: &[Token]) -> Vec<OpenBracket> {
    let mut open = vec![OpenBracket::default()];
    for (index, &token) in tokens.iter().enumerate() {
        let innermost = open.len() - 1;
        match token.kind {
            K::LParen => open.push(OpenBracket {
                preceding_token: tokens[..index].last().copied(),
                ..OpenBracket::default()
            }),
            K::LBracket | K::LBrace | K::LAngle => open.push(OpenBracket::default()),
            K::RParen | K::RBracket | K::RBrace | K::RAngle => open.truncate(innermost.max(1)),
            K::Comma => {
                open[innermost].comma_count += 1;
                open[innermost].last_label = None;
            }
            K::Label => open[innermost].last_label = Some(token),
            _ => {}
        }
    }
    open
}

fn build_call_help(
    context: &CompletionContext,
    callee: &str,
    argument: usize,
) -> Option<SignatureHelp> {
    let name = Name::from_token(callee);
    let intrinsic = Intrinsic::find_for_global(name);
    let mut help = match context
        .module
        .get_global(name)
        .and_then(|global| Some((global, global.signature()?)))
    {
        Some((function, signature)) => {
            let written = function
                .body
                .parameters()
                .iter()
                .map(|parameter| &function.body.text[parameter.range]);
            let parameters = written.chain(signature.variadic.then_some("...")).map(str::to_owned);
            SignatureHelp::new(&format!("{} {callee}(", signature.result), parameters, ")")
        }
        None => split_signature(intrinsic?.to_string().lines().next()?),
    };
    let last = help.parameters.len().checked_sub(1);
    let is_variadic = help.label.ends_with("...)");
    help.active =
        last.filter(|&last| is_variadic || argument <= last).map(|last| last.min(argument));
    let summary = intrinsic.and_then(|intrinsic| find_entry("intrinsic", intrinsic.name));
    let source_name =
        || demangle(&name.unquoted()).map(|name| markdown::format_code_block("text", &name));
    help.documentation = summary.map(|entry| entry.render_documentation()).or_else(source_name);
    Some(help)
}

fn build_metadata_help(name: &str, label: Option<&str>) -> Option<SignatureHelp> {
    let fields =
        Some(MdKind::from_name(&name[1..])?.fields()).filter(|fields| !fields.is_empty())?;
    let labels = fields.iter().map(|spec| format!("{}:", spec.field));
    Some(SignatureHelp {
        active: labels.clone().position(|field_label| Some(field_label.as_str()) == label),
        documentation: find_entry("metadata node", name).map(|entry| entry.render_documentation()),
        ..SignatureHelp::new(&format!("{name}("), labels, ")")
    })
}

fn build_instruction_help(opcode: &str, commas: usize) -> Option<SignatureHelp> {
    let entry = find_entry("instruction", opcode)?;
    let help = split_signature(entry.syntax?);
    let active = (commas < help.parameters.len()).then_some(commas);
    Some(SignatureHelp { active, documentation: Some(entry.render_documentation()), ..help })
}

/// Splits `opcode a, b` or `name(a, b)` at its top-level commas.
fn split_signature(form: &str) -> SignatureHelp {
    let is_call = form.ends_with(')') && form.contains(['@', '#']);
    let start = form.find(if is_call { '(' } else { ' ' }).map_or(form.len(), |cursor| cursor + 1);
    let end = form.len() - usize::from(is_call);
    let mut depth = 0;
    let parameters = form[start..end].split(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        c == ',' && depth == 0
    });
    let parameters = parameters
        .map(|parameter| parameter.trim().to_owned())
        .filter(|parameter| !parameter.is_empty());
    SignatureHelp::new(&form[..start], parameters, &form[end..])
}
