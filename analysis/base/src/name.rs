//! Interned names.

use std::{
    borrow::Cow,
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
};

use irlens_syntax::ll::{canonicalize_name, quote, unescape_lossy};

use crate::name_table::{NameText, Slot};

/// An interned string, compared and hashed in constant time.
///
/// The name of an LLVM symbol is its canonical spelling without the sigil: quoted only where it must
/// be, so `@"a"` and `@a` are one name, and `@"3"` and `@3` are two.
///
/// A name is valid while a [`NameLease`](crate::NameLease) that was live when it was interned is
/// still live. [`Name::as_str`] and `Deref` make it permanent, so use them only for fixed
/// vocabularies such as keywords. Read a name that the input chooses with [`Name::text`].
#[derive(Clone, Copy)]
pub struct Name(&'static Slot);

impl Name {
    #[inline]
    pub fn new(text: &str) -> Name {
        Name(Slot::intern_text(text))
    }

    /// Returns the name in a token such as `@f`, `%"a b"` or `$c`.
    #[inline]
    pub fn from_token(token: &str) -> Name {
        Name::new(&canonicalize_name(token.get(1..).unwrap_or_default()))
    }

    /// Returns the text. The name stays recyclable.
    #[inline]
    pub fn text(self) -> NameText {
        self.0.read()
    }

    /// Returns the text, and makes the name permanent.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0.promote_to_permanent()
    }

    /// Returns `self`, made permanent so that a `static` can store it.
    pub fn into_permanent(self) -> Name {
        self.0.promote_to_permanent();
        self
    }

    /// The address of the name's slot. Unlike the name's hash, it differs between runs, but does
    /// not change when the slot is recycled.
    #[inline]
    pub fn address(self) -> usize {
        std::ptr::from_ref(self.0).addr()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.text().is_empty()
    }

    #[inline]
    pub fn starts_with(self, prefix: impl Prefix) -> bool {
        prefix.matches_start(&self.text())
    }

    /// Whether `input` denotes the global with this name, with or without `@` and quotes.
    pub fn matches_user_input(self, input: &str) -> bool {
        let input = input.trim_prefix('@');
        self == &*canonicalize_name(input) || self == &*quote(input.as_bytes())
    }

    /// The number of a name such as `@3`.
    pub fn number(self) -> Option<u32> {
        self.text().parse().ok()
    }

    /// The text without quotes or escapes.
    pub fn unquoted(self) -> Cow<'static, str> {
        fn unquote(text: &str) -> Cow<'_, str> {
            text.strip_circumfix('"', '"').map_or(text.into(), unescape_lossy)
        }
        let text = self.text();
        text.as_static().map_or_else(|| unquote(&text).into_owned().into(), unquote)
    }
}

/// The argument of [`Name::starts_with`]. The standard library's `Pattern` is unstable.
pub trait Prefix {
    fn matches_start(self, text: &str) -> bool;
}

impl Prefix for char {
    #[inline]
    fn matches_start(self, text: &str) -> bool {
        text.starts_with(self)
    }
}

impl Prefix for &str {
    #[inline]
    fn matches_start(self, text: &str) -> bool {
        text.starts_with(self)
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, text: &&str) -> bool {
        *self.text() == **text
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> Ordering {
        str::cmp(&self.text(), &other.text())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.text_hash());
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.text())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
