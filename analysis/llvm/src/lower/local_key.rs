//! The key under which a local's name is looked up.

use std::{
    borrow::Cow,
    hash::{Hash, Hasher},
};

use irlens_base::TextRange;
use irlens_syntax::ll::{SHORT_WORD_LENGTH, pack_word};

pub(super) enum LocalKey<'a> {
    Number(u32),
    Text(CanonicalName<'a>),
}

impl<'a> LocalKey<'a> {
    /// From the `%name` or `label:` at `token`.
    #[inline(always)]
    pub(super) fn from_token(text: &'a str, token: TextRange) -> Self {
        let has_sigil = usize::from(text.as_bytes()[usize::from(token.start())] == b'%');
        let rest = &text[usize::from(token.start()) + has_sigil..];
        let length = usize::from(token.len()) - 1;
        match rest.as_bytes().first() {
            Some(b'0'..=b'9') if let Ok(number) = rest[..length].parse() => {
                LocalKey::Number(number)
            }
            Some(b'"' | b'0') => LocalKey::Text(CanonicalName::new(
                irlens_syntax::ll::canonicalize_name(&rest[..length]),
            )),
            _ if length < SHORT_WORD_LENGTH => {
                LocalKey::Text(CanonicalName::from_short_text(rest, length))
            }
            _ => LocalKey::Text(CanonicalName::Long(rest[..length].into())),
        }
    }
}

/// A canonical local name. Most are short, and are hashed and compared without a loop.
#[derive(PartialEq, Eq)]
pub(super) enum CanonicalName<'a> {
    /// Padded with zero bytes, which no canonical name contains.
    Short([u8; SHORT_WORD_LENGTH]),
    Long(Cow<'a, str>),
}

impl<'a> CanonicalName<'a> {
    pub(super) fn new(name: Cow<'a, str>) -> Self {
        if name.len() < SHORT_WORD_LENGTH {
            Self::from_short_text(&name, name.len())
        } else {
            Self::Long(name)
        }
    }

    #[inline]
    fn from_short_text(text: &str, length: usize) -> Self {
        Self::Short(pack_word(text.as_bytes(), length).to_le_bytes())
    }

    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Short(bytes) => str::from_utf8(bytes).unwrap_or_default().trim_end_matches('\0'),
            Self::Long(name) => name,
        }
    }
}

impl Hash for CanonicalName<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Short(bytes) => state.write_u128(u128::from_le_bytes(*bytes)),
            Self::Long(name) => state.write(name.as_bytes()),
        }
    }
}
