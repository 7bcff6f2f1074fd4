//! Lowers attributes and dictionaries.

use irlens_base::{Name, SYNTAX};
use irlens_syntax::fir::{Cursor, SyntaxKind as K, unquote};
use itertools::Itertools;

use super::{LoweringContext, parse_integer};
use crate::{Attribute, AttributeEntry};

impl<'a> LoweringContext<'a> {
    pub(super) fn lower_dictionary(&mut self, node: Cursor<'a>) -> Vec<AttributeEntry> {
        let entries = node.children().filter(|child| child.kind() == K::Entry);
        let entries: Vec<AttributeEntry> = entries.map(|entry| self.lower_entry(entry)).collect();
        if entries.len() > 1 {
            for duplicate in entries.iter().duplicates_by(|entry| entry.key) {
                let key = duplicate.key.as_deref().unwrap_or_default();
                self.diagnostics.report(
                    &SYNTAX,
                    duplicate.range,
                    format!("this dictionary already has `{key}`"),
                );
            }
        }
        entries
    }

    fn lower_entry(&mut self, node: Cursor<'a>) -> AttributeEntry {
        let key = node.children().next().map(|key| Name::new(&unquote(key.text())));
        AttributeEntry {
            key,
            value: self.lower_attribute(node.children().skip(2)),
            range: node.range(),
        }
    }

    /// Lowers the attribute that consists of `elements`.
    pub(super) fn lower_attribute(
        &mut self,
        mut elements: impl Iterator<Item = Cursor<'a>>,
    ) -> Attribute {
        let Some(first) = elements.next() else { return Attribute::Unit };
        let second = elements.next();
        let group = second.filter(|second| second.kind() == K::Group);
        match (first.kind(), group) {
            (K::Int, _) => parse_integer(first).map_or(Attribute::Other, Attribute::Integer),
            (K::Minus, _) => second
                .and_then(parse_integer)
                .map_or(Attribute::Other, |value| Attribute::Integer(-value)),
            (K::String, _) => Attribute::String(unquote(first.text()).into()),
            (K::AttrAliasUse, _) => Attribute::Alias(Name::new(first.text())),
            (K::Type | K::FunctionType, _) => Attribute::Type(self.lower_type(first)),
            (K::Dictionary, _) => Attribute::List(self.lower_dictionary(first)),
            (K::Group, _) => self.lower_list(first.children().skip(1)),
            (K::AttrName, Some(group)) => self.lower_list(group.children().skip(1)),
            // `array<i32: 1, 0>`. `dense<...>` is skipped: it can be large, and no analysis reads
            // it.
            (K::Word, Some(group)) if first.text() == "array" => {
                self.lower_list(group.children().skip(3))
            }
            (K::Word, None) => Attribute::Word(Name::new(first.text())),
            _ => Attribute::Other,
        }
    }

    /// `value` or `key = value`, between commas, up to the closing bracket.
    fn lower_list(&mut self, elements: impl Iterator<Item = Cursor<'a>>) -> Attribute {
        let elements: Vec<_> = elements.collect();
        let is_separator = |element: &Cursor| {
            matches!(element.kind(), K::Comma | K::RAngle | K::RBracket | K::RBrace | K::RParen)
        };
        let entries = elements.split(is_separator).filter_map(|item| {
            let range = item.first()?.range().cover(item.last()?.range());
            let (key, value) = match item {
                [key, equals, value @ ..] if equals.kind() == K::Equals => {
                    (Some(Name::new(&unquote(key.text()))), value)
                }
                _ => (None, item),
            };
            Some(AttributeEntry { key, value: self.lower_attribute(value.iter().copied()), range })
        });
        Attribute::List(entries.collect())
    }
}
