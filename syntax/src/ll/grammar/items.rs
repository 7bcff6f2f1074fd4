//! Top-level items.

use super::{types::parse_type, values::parse_operand, *};
use crate::{
    find_closest_word,
    flat::Marker,
    ll::{ComdatKind, Opcode},
};

pub(in crate::ll) fn parse_module(p: &mut Parser) {
    while p.token.kind != Eof {
        p.begin_statement();
        let kind = p.kind;
        match kind {
            Kw(word @ (K::Define | K::Declare)) => functions::parse_function(p, word),
            Word if let Some(word) = report_misspelled_function(p) => {
                functions::parse_function(p, word)
            }
            Label | Op(_) | Flag(_) | LocalName if is_at_fragment(p) => {
                functions::parse_fragment(p)
            }
            _ => parse_item(p),
        }
    }
}

/// Reports a misspelled `define` or `declare` and returns the intended keyword, so that the
/// function's name and body are still parsed.
fn report_misspelled_function(p: &mut Parser) -> Option<K> {
    let word = find_closest_word(p.token_text(), ["define", "declare"])?;
    p.report_unexpected("a top-level item", [word]);
    K::from_name(word)
}

fn is_at_fragment(p: &Parser) -> bool {
    match p.kind {
        LocalName => matches!(p.lookahead().nth(1), Some(Op(_) | Flag(_))) && p.is_at_statement(),
        _ => p.is_at_statement(),
    }
}

fn parse_item(p: &mut Parser) {
    let (kind, rule): (_, fn(&mut Parser) -> ParseResult) = match p.kind {
        MdId => (MdDef, metadata::parse_definition),
        MdName => (NamedMd, metadata::parse_named_metadata),
        GlobalName => return parse_item_node(p, GlobalVar, parse_global),
        Kw(K::Target) => return parse_item_node(p, TargetTriple, parse_target),
        LocalName => (TypeDef, parse_type_definition),
        ComdatName => (ComdatDef, parse_comdat),
        SummaryId => (Summary, summary::parse_entry),
        Kw(K::Attributes) => (AttrGroup, attributes::parse_group),
        Kw(K::SourceFilename) => (SourceFilename, parse_string_assignment),
        Kw(K::Module) => (ModuleAsm, parse_module_asm),
        Kw(K::UseListOrder | K::UseListOrderBb) => (UseListOrder, parse_use_list_order),
        _ => {
            let words = ["attributes", "target", "source_filename", "module"];
            p.report_unexpected("a top-level item such as `define`, `declare` or `@name =`", words);
            return p.recover_until(|_| false);
        }
    };
    parse_item_node(p, kind, |p, _| rule(p));
}

fn parse_item_node(
    p: &mut Parser,
    kind: SyntaxKind,
    rule: impl FnOnce(&mut Parser, Marker) -> ParseResult,
) {
    let marker = p.tree.checkpoint();
    p.parse_node(kind, |p| {
        if rule(p, marker).and_then(|()| expect_item_end(p)).is_err() {
            p.recover_until(|_| false);
        }
    });
}

/// Reports any remaining token on the line, unless it begins another item.
pub(super) fn expect_item_end(p: &mut Parser) -> ParseResult {
    let begins_item = |p: &Parser| {
        p.is_at_item() || p.at(Kw(K::UseListOrder)) || !p.kind.is_word() && p.peek() == Equals
    };
    if p.token.starts_line || begins_item(p) {
        return Ok(());
    }
    Err(p.report_expected("`,` or the end of the line"))
}

fn parse_string_assignment(p: &mut Parser) -> ParseResult {
    p.bump();
    p.expect(Equals)?;
    parse_string(p)
}

fn parse_target(p: &mut Parser, item: Marker) -> ParseResult {
    p.bump();
    match p.kind {
        Kw(K::Triple) => {}
        Kw(K::DataLayout) => p.tree.set_kind(item, DataLayout),
        _ => return Err(p.report_expected("`triple` or `datalayout`")),
    }
    parse_string_assignment(p)
}

fn parse_module_asm(p: &mut Parser) -> ParseResult {
    p.bump();
    p.expect(Kw(K::Asm))?;
    if p.eat(LParen) {
        p.parse_separated(Comma, parse_module_asm_property)?;
        p.expect(RParen)?;
    }
    parse_string(p)?;
    while p.eat(String) {}
    Ok(())
}

fn parse_module_asm_property(p: &mut Parser) -> ParseResult {
    if !(matches!(p.token_text().trim_suffix(':'), "target_cpu" | "target_features") && eat_key(p))
    {
        return Err(p.report_expected("`target_cpu:` or `target_features:`"));
    }
    parse_string(p)
}

fn parse_type_definition(p: &mut Parser) -> ParseResult {
    p.bump_as(TypeName);
    p.expect(Equals)?;
    if p.at(Kw(K::Opaque)) {
        return types::parse_target_type(p);
    }
    p.expect(Kw(K::Type))?;
    if p.at(Kw(K::Opaque)) && !p.is_next(LParen) {
        p.bump();
        return Ok(());
    }
    // LLVM parses these as a struct body or a vector, and accepts no `*` after them.
    if matches!(p.kind, LBrace | LAngle) { types::parse_compound_type(p) } else { parse_type(p) }
}

fn parse_comdat(p: &mut Parser) -> ParseResult {
    p.bump();
    p.expect(Equals)?;
    p.expect(Kw(K::Comdat))?;
    expect_one_of_words(
        p,
        "a selection kind such as `any`",
        ComdatKind::iter().map(ComdatKind::name),
    )
}

pub(super) fn parse_use_list_order(p: &mut Parser) -> ParseResult {
    let has_block_operand = p.at(Kw(K::UseListOrderBb));
    p.bump();
    if has_block_operand { values::parse_function_and_block(p) } else { parse_operand(p) }?;
    p.expect(Comma)?;
    p.parse_list(BRACES, parse_integer)
}

/// Linkage, preemption, visibility and DLL storage.
pub(super) fn parse_symbol_prefix(p: &mut Parser) {
    if matches!(p.kind, Linkage(_)) {
        p.bump();
    }
    p.eat_any(&[K::DsoLocal, K::DsoPreemptable]);
    if matches!(p.kind, Visibility(_)) {
        p.bump();
    }
    p.eat_any(&[K::DllImport, K::DllExport]);
}

pub(super) fn parse_optional_comdat(p: &mut Parser) -> ParseResult {
    parse_optional_clause(p, Kw(K::Comdat), ComdatRef, |p| {
        if p.at(LParen) { p.parse_parenthesized(|p| p.expect(ComdatName)) } else { Ok(()) }
    })
}

fn parse_global(p: &mut Parser, item: Marker) -> ParseResult {
    p.bump();
    p.expect(Equals)?;
    let is_declaration = matches!(p.kind, Linkage(linkage) if linkage.is_for_declaration());
    parse_symbol_prefix(p);
    parse_optional_clause(p, Kw(K::ThreadLocal), ThreadLocal, parse_thread_local_model)?;
    p.eat_any(&[K::UnnamedAddr, K::LocalUnnamedAddr]);
    if let Kw(word @ (K::Alias | K::IFunc)) = p.kind {
        p.tree.set_kind(item, if word == K::Alias { Alias } else { IFunc });
        return parse_alias(p, word);
    }
    parse_optional_address_space(p)?;
    p.eat(Kw(K::ExternallyInitialized));
    if !p.eat_any(&[K::Global, K::Constant]) {
        return Err(p.report_expected("`global` or `constant`"));
    }
    parse_type(p)?;
    if !is_declaration {
        if matches!(p.kind, Eof | Comma) {
            return Err(p.report_expected("an initializer, or `external` before `global`"));
        }
        values::parse_untyped_operand(p)?;
    }
    while p.eat(Comma) {
        parse_variable_property(p)?;
    }
    attributes::parse_function_attributes(p)
}

fn parse_thread_local_model(p: &mut Parser) -> ParseResult {
    if !p.at(LParen) {
        return Ok(());
    }
    p.parse_parenthesized(|p| match p.eat_any(&[K::LocalDynamic, K::InitialExec, K::LocalExec]) {
        true => Ok(()),
        false => Err(p.report_expected("`localdynamic`, `initialexec` or `localexec`")),
    })
}

fn parse_variable_property(p: &mut Parser) -> ParseResult {
    match p.kind {
        ALIGN => p.parse_clause(Align, parse_integer),
        MdName => metadata::parse_attachment(p),
        Kw(K::Section) => p.parse_clause(Section, parse_string),
        Kw(K::Partition) => p.parse_clause(Partition, parse_string),
        Kw(K::CodeModel) => p.parse_clause(CodeModel, parse_string),
        Kw(K::Comdat) => parse_optional_comdat(p),
        Kw(K::NoSanitizeAddress | K::NoSanitizeHwaddress | K::SanitizeAddressDyninit)
        | Attr(AttrKind::SanitizeMemTag) => {
            p.bump();
            Ok(())
        }
        _ => Err(p.report_expected("a property such as `align`, `section` or `comdat`")),
    }
}

fn parse_alias(p: &mut Parser, word: K) -> ParseResult {
    use Opcode::{AddrSpaceCast, BitCast, GetElementPtr, IntToPtr};
    p.bump();
    types::parse_explicit_type(p, word.name())?;
    match p.kind {
        Op(BitCast | GetElementPtr | AddrSpaceCast | IntToPtr) => values::parse_untyped_operand(p)?,
        _ => parse_operand(p)?,
    }
    while p.eat(Comma) {
        match p.kind {
            Kw(K::Partition) => p.parse_clause(Partition, parse_string)?,
            MdName if word == K::IFunc => metadata::parse_attachment(p)?,
            _ => return Err(p.report_expected("`partition`")),
        }
    }
    Ok(())
}
