//! Metadata. Lowering validates the fields of specialized nodes against their table.

use super::*;
use crate::{
    SyntaxFix,
    ll::{MdField, MdKind},
};

/// A node, a string or a typed value.
pub(super) fn parse_metadata(p: &mut Parser) -> ParseResult {
    match p.kind {
        MdId | MdString => {
            p.bump();
            Ok(())
        }
        Bang | MdName => parse_node(p),
        Kw(K::Metadata) => {
            report_redundant_type(p);
            p.with_nesting(parse_metadata)
        }
        LocalName | LBrace | LBracket | LAngle | Kw(K::Target | K::Opaque) => {
            values::parse_operand(p)
        }
        kind if kind.is_type() => values::parse_operand(p),
        _ => Err(p.report_expected("metadata: a node such as `!0`, a string or a typed value")),
    }
}

/// Reports the `metadata` type that preceded every node until LLVM 3.6.
fn report_redundant_type(p: &mut Parser) {
    let keyword_range = p.token.range();
    p.parse_node(Error, Parser::bump);
    let is_next_on_same_line = !p.token.starts_line && p.token.kind != Eof;
    let deleted_range = if is_next_on_same_line {
        keyword_range.cover_offset(p.token.start.into())
    } else {
        keyword_range
    };
    let message = "metadata has had no type since LLVM 3.6: remove `metadata` here";
    p.report_error(
        keyword_range,
        message.into(),
        Some(SyntaxFix::from_edit("Remove `metadata`", deleted_range, "")),
    );
}

/// A reference to a node, or an inline node.
pub(super) fn parse_node(p: &mut Parser) -> ParseResult {
    match p.kind {
        MdId => {
            p.bump();
            Ok(())
        }
        _ => parse_node_literal(p),
    }
}

fn parse_node_literal(p: &mut Parser) -> ParseResult {
    match p.kind {
        Bang => p.parse_nested_node(MdTuple, |p| {
            p.bump();
            p.parse_list(BRACES, parse_nullable_metadata)
        }),
        MdName => parse_specialized_node(p),
        _ => Err(p.report_expected("a metadata node")),
    }
}

fn parse_nullable_metadata(p: &mut Parser) -> ParseResult {
    if p.eat(Kw(K::Null)) { Ok(()) } else { parse_metadata(p) }
}

fn parse_specialized_node(p: &mut Parser) -> ParseResult {
    let Some(kind) = MdKind::from_name(&p.token_text()[1..]) else {
        let names: Vec<_> = MdKind::iter().map(|kind| format!("!{kind}")).collect();
        return Err(p.report_unexpected("a metadata node", names.iter().map(|name| name.as_str())));
    };
    p.parse_nested_node(MdNode, |p| {
        p.bump_as(Md(kind));
        match kind {
            MdKind::DIExpression => p.parse_list(PARENS, parse_constant),
            MdKind::DIArgList => p.parse_list(PARENS, values::parse_operand),
            _ => p.parse_list(PARENS, parse_field),
        }
    })
}

fn parse_constant(p: &mut Parser) -> ParseResult {
    if p.eat(Word) || p.eat(Int) {
        Ok(())
    } else {
        Err(p.report_expected("a named constant or a number"))
    }
}

fn parse_field(p: &mut Parser) -> ParseResult {
    if !p.at(Label) {
        return Err(p.report_expected("a field such as `line: 1`"));
    }
    let label = p.token_text();
    let field = MdField::from_name(label[..label.len() - 1].trim_matches('"'));
    p.parse_node(MdFieldValue, |p| {
        p.bump_as(field.map_or(Label, Field));
        match p.kind {
            String | Kw(K::True | K::False | K::Null) => p.bump(),
            Int | Word => {
                p.bump();
                while p.eat(Bar) {
                    parse_constant(p)?;
                }
            }
            LBrace if field == Some(MdField::Operands) => {
                p.parse_nested_node(MdTuple, |p| p.parse_list(BRACES, parse_nullable_metadata))?;
            }
            Comma | RParen => return Err(p.report_expected(&format!("a value for `{label}`"))),
            _ => parse_metadata(p)?,
        }
        Ok(())
    })
}

/// `!kind !node`
pub(super) fn parse_attachment(p: &mut Parser) -> ParseResult {
    if !p.at(MdName) {
        return Err(p.report_expected("a metadata attachment such as `!dbg !0` after the comma"));
    }
    p.parse_clause(Attachment, parse_node)
}

/// `!0 = ...`
pub(super) fn parse_definition(p: &mut Parser) -> ParseResult {
    p.bump();
    p.expect(Equals)?;
    if p.at(Kw(K::Metadata)) {
        report_redundant_type(p);
    }
    p.eat(Kw(K::Distinct));
    parse_node_literal(p)
}

/// `!name = !{...}`
pub(super) fn parse_named_metadata(p: &mut Parser) -> ParseResult {
    p.bump();
    p.expect(Equals)?;
    p.parse_node(MdTuple, |p| {
        p.expect(Bang)?;
        p.parse_list(BRACES, |p| match p.kind {
            MdId => parse_node(p),
            MdName if p.token_text() == "!DIExpression" => parse_node(p),
            _ => Err(p.report_expected("a numbered node such as `!0`")),
        })
    })
}
