//! Attributes, in as much detail as the analyses need.

use irlens_base::{Name, TextRange};

use super::Type;

#[derive(Debug)]
pub enum Attribute {
    /// An entry with no value.
    Unit,
    Integer(i128),
    String(Box<str>),
    Word(Name),
    Type(Type),
    /// The name includes the `#`.
    Alias(Name),
    /// The elements between brackets of any kind: an array, a dictionary, or a dialect attribute's
    /// parameters.
    List(Vec<AttributeEntry>),
    Other,
}

#[derive(Debug)]
pub struct AttributeEntry {
    pub key: Option<Name>,
    pub value: Attribute,
    pub range: TextRange,
}

impl AttributeEntry {
    pub fn find_by_key<'a>(entries: &'a [AttributeEntry], key: &str) -> Option<&'a AttributeEntry> {
        entries.iter().find(|entry| entry.key.is_some_and(|entry_key| entry_key == key))
    }
}

impl Attribute {
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Attribute::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Attribute::Integer(value) => Some(value),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[AttributeEntry] {
        match self {
            Attribute::List(entries) => entries,
            _ => &[],
        }
    }
}
