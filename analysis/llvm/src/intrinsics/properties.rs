//! The implicit attributes of an intrinsic, which apply regardless of its declaration.

use irlens_target::VersionSet;

use crate::{AttrKind, MemoryEffects, ModRef};

// The tables of earlier releases cannot state these, so their absence there means nothing.
const NOCALLBACK_RELEASES: VersionSet = VersionSet::since(15);
const RANGE_RELEASES: VersionSet = VersionSet::since(21);

#[derive(Clone, Debug)]
pub struct Properties {
    pub memory: MemoryEffects,
    /// Function attributes without an argument, such as `speculatable` and `nounwind`.
    pub attributes: Vec<AttrKind>,
    /// The result, then the parameters, as far as any has an attribute.
    values: Vec<ValueProperties>,
}

/// The attributes of a parameter or the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueProperties {
    pub immarg: bool,
    pub nocapture: bool,
    pub returned: bool,
    pub noalias: bool,
    pub nonnull: bool,
    pub noundef: bool,
    /// The accesses that `readonly`, `writeonly` or `readnone` allow.
    pub access: ModRef,
    pub align: Option<u64>,
    pub dereferenceable: Option<u64>,
    /// Half-open.
    pub range: Option<(i64, i64)>,
}

const NO_ATTRIBUTES: ValueProperties = ValueProperties {
    immarg: false,
    nocapture: false,
    returned: false,
    noalias: false,
    nonnull: false,
    noundef: false,
    access: ModRef::all(),
    align: None,
    dereferenceable: None,
    range: None,
};

impl Properties {
    pub(super) fn parse(row: &str) -> Self {
        let mut attributes = Vec::new();
        let mut values = Vec::new();
        for word in row.split(' ') {
            let positioned = word
                .split_once(':')
                .and_then(|(position, attribute)| Some((position.parse().ok()?, attribute)));
            let Some((position, attribute)): Option<(usize, _)> = positioned else {
                attributes.extend(AttrKind::from_name(word));
                continue;
            };
            values.resize(values.len().max(position + 1), NO_ATTRIBUTES);
            values[position].add_attribute(attribute);
        }
        Self { memory: parse_memory_effects(row), attributes, values }
    }

    /// Intersects `self` with `other`, the properties in `releases`. Parameters correspond only if
    /// `has_same_parameters`.
    pub(super) fn intersect(
        &mut self,
        other: &Self,
        releases: VersionSet,
        has_same_parameters: bool,
    ) {
        self.memory.argument |= other.memory.argument;
        self.memory.inaccessible |= other.memory.inaccessible;
        self.memory.errno |= other.memory.errno;
        self.memory.other |= other.memory.other;
        self.attributes.retain(|&kind| match kind {
            AttrKind::Convergent => true,
            AttrKind::NoCallback if !releases.intersects(NOCALLBACK_RELEASES) => true,
            _ => other.has_attribute(kind),
        });
        // Unlike the others, `convergent` is a restriction and not a guarantee.
        if other.has_attribute(AttrKind::Convergent) && !self.has_attribute(AttrKind::Convergent) {
            self.attributes.push(AttrKind::Convergent);
        }
        let value_count = if has_same_parameters { self.values.len() } else { 1 };
        for (position, value) in self.values.iter_mut().enumerate().take(value_count) {
            value.intersect(other.values.get(position).unwrap_or(&NO_ATTRIBUTES), releases);
        }
    }

    /// Whether it has a function attribute such as `Speculatable`, `NoUnwind`, `WillReturn`,
    /// `NoFree`, `NoSync`, `NoCallback`, `NoReturn` or `Convergent`.
    pub fn has_attribute(&self, attribute: AttrKind) -> bool {
        self.attributes.contains(&attribute)
    }

    pub fn result(&self) -> &ValueProperties {
        self.values.first().unwrap_or(&NO_ATTRIBUTES)
    }

    /// Parameters count from 0.
    pub fn get_parameter(&self, index: usize) -> &ValueProperties {
        self.values.get(index + 1).unwrap_or(&NO_ATTRIBUTES)
    }
}

impl ValueProperties {
    fn intersect(&mut self, other: &Self, releases: VersionSet) {
        self.nocapture &= other.nocapture;
        self.returned &= other.returned;
        self.noalias &= other.noalias;
        self.nonnull &= other.nonnull;
        self.noundef &= other.noundef;
        self.access |= other.access;
        self.align = self.align.min(other.align);
        self.dereferenceable = self.dereferenceable.min(other.dereferenceable);
        if releases.intersects(RANGE_RELEASES) {
            let ranges = self.range.zip(other.range);
            self.range = ranges.map(|(range, other)| (range.0.min(other.0), range.1.max(other.1)));
        }
    }

    fn add_attribute(&mut self, attribute: &str) {
        let (name, arguments) = attribute.split_once(':').unwrap_or((attribute, ""));
        match name {
            "immarg" => self.immarg = true,
            "nocapture" => self.nocapture = true,
            "returned" => self.returned = true,
            "noalias" => self.noalias = true,
            "nonnull" => self.nonnull = true,
            "noundef" => self.noundef = true,
            "readonly" => self.access = ModRef::READ,
            "writeonly" => self.access = ModRef::WRITE,
            "readnone" => self.access = ModRef::empty(),
            "align" => self.align = arguments.parse().ok(),
            "dereferenceable" => self.dereferenceable = arguments.parse().ok(),
            "range" => {
                let bounds = arguments.split_once(':');
                self.range = bounds.and_then(|(low, high)| low.parse().ok().zip(high.parse().ok()));
            }
            _ => {}
        }
    }
}

fn parse_memory_effects(row: &str) -> MemoryEffects {
    let has = |expected| row.split(' ').any(|word| word == expected);
    let mut effect = ModRef::empty();
    effect.set(ModRef::READ, has("reads"));
    effect.set(ModRef::WRITE, has("writes"));
    if !has("at-arguments") && !has("at-inaccessible") {
        return MemoryEffects::for_all_locations(effect);
    }
    let effect_at = |location| if has(location) { effect } else { ModRef::empty() };
    MemoryEffects {
        argument: effect_at("at-arguments"),
        inaccessible: effect_at("at-inaccessible"),
        ..MemoryEffects::for_all_locations(ModRef::empty())
    }
}
