//! The names and numbers of a function's values and blocks.

use std::borrow::Cow;

use irlens_base::{Edit, TextRange};
use irlens_llvm::{Body, Inst, LocalName, Md, Value};
use irlens_syntax::ll::{self, SyntaxKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::predecessor_comments;

/// The number of an unnamed local, whether explicit or implicit.
pub(crate) fn get_local_number(value: Value) -> Option<u32> {
    match value.local_name() {
        LocalName::None => None,
        LocalName::Implicit(number) => Some(number),
        LocalName::Written(range) => value.body.text[range].trim_matches(['%', ':']).parse().ok(),
    }
}

/// Renames the definition of `value` to `name`, if it has an explicit name or label that differs.
pub(crate) fn rename_definition(value: Value, name: &str) -> Option<Edit> {
    let LocalName::Written(range) = value.local_name() else { return None };
    if value.name()? == name {
        return None;
    }
    Some(match value.as_block() {
        Some(_) => predecessor_comments::rename_label(&value.body.text, range, name),
        None => Edit::replace(range, format!("%{name}")),
    })
}

/// The values in metadata operands, such as `i32 %x` or `!DIArgList(i32 %x, i32 %y)`.
pub(crate) fn iter_metadata_values<'a>(
    inst: Inst<'a>,
) -> impl Iterator<Item = (Value<'a>, Md<'a>)> {
    let arguments =
        inst.as_call().into_iter().flat_map(|call| call.arguments()).filter_map(Value::as_metadata);
    let with_inline_operands =
        |md: Md<'a>| md.as_inline().into_iter().flat_map(|node| node.operands()).chain([md]);
    arguments
        .chain(inst.record_operands())
        .flat_map(with_inline_operands)
        .filter_map(|md| Some((md.as_value()?, md)))
}

/// The last `%name` in a range: in a typed value, the one after the type.
pub(crate) fn find_last_local(text: &str, range: TextRange) -> Option<TextRange> {
    let name = ll::lex(&text[range]).filter(|token| token.kind == SyntaxKind::LocalName).last()?;
    Some(name.range() + range.start())
}

/// Generates names that are unique among the locals of a function.
pub(crate) struct NameGenerator<'a> {
    body: &'a Body,
    /// Collected on first use.
    used_names: Option<FxHashSet<Cow<'a, str>>>,
    last_suffix: FxHashMap<String, u32>,
}

impl<'a> NameGenerator<'a> {
    pub(crate) fn new(body: &'a Body) -> Self {
        NameGenerator { body, used_names: None, last_suffix: FxHashMap::default() }
    }

    /// The first unused name among `stem`, `stem.1`, `stem.2` and so on. Must be called at most
    /// once per `stem`.
    pub(crate) fn make_unique(&mut self, stem: String) -> String {
        let used_names = self.used_names.get_or_insert_with(|| {
            let named_locals =
                self.body.locals().filter(|&value| get_local_number(value).is_none());
            named_locals.filter_map(Value::name).collect()
        });
        if !used_names.contains(&*stem) {
            return stem;
        }
        let suffix = self.last_suffix.entry(stem.clone()).or_default();
        loop {
            *suffix += 1;
            let name = format!("{stem}.{suffix}");
            if !used_names.contains(&*name) {
                return name;
            }
        }
    }

    fn reserve_name(&mut self, stem: &str) -> String {
        let name = self.make_unique(stem.to_owned());
        self.used_names.get_or_insert_default().insert(name.clone().into());
        name
    }

    /// `x.suffix` if `name_source` is named `x`, and otherwise `suffix`.
    pub(crate) fn derive_name(&mut self, name_source: Value, suffix: &str) -> String {
        /// Derived names would otherwise grow past LLVM's limit of 1,024 bytes.
        const MAX_STEM_LENGTH: usize = 64;
        let is_usable_stem = |name: &Cow<str>| {
            name.len() <= MAX_STEM_LENGTH
                && !name.starts_with(|first: char| first == '"' || first.is_ascii_digit())
        };
        match name_source.name().filter(is_usable_stem) {
            Some(name) => self.reserve_name(&format!("{name}.{suffix}")),
            None => self.reserve_name(suffix),
        }
    }
}
