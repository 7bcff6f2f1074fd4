//! The attributes at one attribute index, with attribute groups expanded.

use irlens_base::{Code, Name, Symbol};
use irlens_llvm::{AttrArg, AttrKind, AttrValue, Attribute, AttributeIndex, Module};

use super::ATTRIBUTE_CONFLICT;
use crate::error::{VerifierError, VerifierResult};

#[derive(Clone, Copy, Default)]
pub(super) struct AttrKindSet(u128);

const _: () = assert!(AttrKind::ALL.len() <= u128::BITS as usize);

impl AttrKindSet {
    #[inline]
    pub(super) const fn from_slice(mut kinds: &[AttrKind]) -> AttrKindSet {
        let mut bits = 0;
        while let [first, rest @ ..] = kinds {
            bits |= 1 << *first as u32;
            kinds = rest;
        }
        AttrKindSet(bits)
    }

    #[inline]
    pub(super) fn contains(self, kind: AttrKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }

    #[inline]
    pub(super) fn union(self, other: AttrKindSet) -> AttrKindSet {
        AttrKindSet(self.0 | other.0)
    }

    #[inline]
    pub(super) fn count_intersection(self, other: AttrKindSet) -> u32 {
        (self.0 & other.0).count_ones()
    }
}

pub(super) struct AttributeSet<'a> {
    module: &'a Module<'a>,
    text: &'a str,
    /// The attributes in the source text, where a group is one `#N`.
    unexpanded: &'a [Attribute],
    pub(super) kinds: AttrKindSet,
    pub(super) has_strings: bool,
}

impl<'a> AttributeSet<'a> {
    #[inline]
    pub(super) fn new(module: &'a Module<'a>, text: &'a str, unexpanded: &'a [Attribute]) -> Self {
        let mut set = AttributeSet {
            module,
            text,
            unexpanded,
            kinds: AttrKindSet::default(),
            has_strings: false,
        };
        for attribute in set.iter() {
            match attribute.kind() {
                Some(kind) => set.kinds = set.kinds.union(AttrKindSet::from_slice(&[kind])),
                None => set.has_strings = true,
            }
        }
        set
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = &'a Attribute> + use<'a> {
        let slot = self.unexpanded.first().map_or(AttributeIndex::Function, |first| first.index);
        self.module.iter_attributes(self.unexpanded, slot)
    }

    /// Returns the last attribute of `kind`, which overrides earlier ones.
    #[inline]
    pub(super) fn get(&self, kind: AttrKind) -> Option<&'a Attribute> {
        if !self.kinds.contains(kind) {
            return None;
        }
        self.iter().filter(|attribute| attribute.kind() == Some(kind)).last()
    }

    #[inline]
    pub(super) fn get_with_argument(&self, kind: AttrKind) -> Option<(&'a Attribute, &'a AttrArg)> {
        self.get(kind).map(|attribute| (attribute, attribute.argument()))
    }

    /// The string attributes, with their keys and values.
    pub(super) fn strings(&self) -> impl Iterator<Item = (&'a Attribute, Name, Name)> + use<'a> {
        let all = self.has_strings.then(|| self.iter()).into_iter().flatten();
        all.filter_map(|attribute| match *attribute.value {
            AttrValue::String { key, value } => Some((attribute, key, value)),
            _ => None,
        })
    }

    pub(super) fn get_string(&self, key: &str) -> Option<(&'a Attribute, Name)> {
        let last_match =
            self.strings().filter(|&(_, candidate_key, _)| candidate_key == key).last();
        last_match.map(|(attribute, _, value)| (attribute, value))
    }

    /// Creates an error on `attribute`, or on the `#N` of the group that contains it.
    #[cold]
    pub(super) fn create_error(
        &self,
        code: &'static Code,
        attribute: &Attribute,
        message: impl Into<String>,
    ) -> VerifierError {
        let group = self.unexpanded.iter().find_map(|unexpanded| match *unexpanded.value {
            AttrValue::Group(number)
                if self
                    .module
                    .resolve_attribute_group(number)
                    .any(|member| std::ptr::eq(member, attribute)) =>
            {
                Some((number, unexpanded.range))
            }
            _ => None,
        });
        match group {
            Some((number, range)) => VerifierError::new(code, range, message)
                .with_related(Symbol::AttributeGroup(number), "the attribute is in this group"),
            None => VerifierError::new(code, attribute.range, message).suggest_removal(self.text),
        }
    }

    /// Checks that the set has at most one kind from each of `groups`.
    #[inline]
    pub(super) fn check_exclusive(&self, groups: &[AttrKindSet]) -> VerifierResult {
        let Some(group) = groups.iter().find(|&&group| self.kinds.count_intersection(group) > 1)
        else {
            return Ok(());
        };
        let mut present = self.iter().filter_map(|attribute| {
            Some((attribute, attribute.kind().filter(|&kind| group.contains(kind))?))
        });
        let Some((_, first)) = present.next() else { return Ok(()) };
        let Some((attribute, second)) = present.find(|&(_, kind)| kind != first) else {
            return Ok(());
        };
        Err(self.create_error(
            &ATTRIBUTE_CONFLICT,
            attribute,
            format!("`{second}` cannot be combined with `{first}`"),
        ))
    }
}
