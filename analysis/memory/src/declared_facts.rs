//! The facts that a value's definition declares: parameter attributes, return attributes, or the
//! metadata of a load.

use irlens_llvm::{
    AttrArg, AttrKind, Attribute, AttributeIndex, Inst, Intrinsic, Module, Value, ValueKind,
    cfg::FunctionAnalyses,
};
use itertools::Itertools;
use smallvec::SmallVec;

use super::range::ValueRange;

/// Only `noundef` and the two `dereferenceable` facts exclude poison. Violating any other fact
/// makes the value poison.
#[derive(Clone, Debug, Default)]
pub struct DeclaredFacts {
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    pub align: Option<u64>,
    pub nonnull: bool,
    pub noundef: bool,
    /// The value lies in one of these half-open ranges, which are signed and may wrap.
    ranges: SmallVec<(i64, i64), 1>,
}

impl DeclaredFacts {
    pub fn from_value<'a>(function: &FunctionAnalyses<'a>, value: Value<'a>) -> DeclaredFacts {
        let module = function.module;
        let mut facts = DeclaredFacts::default();
        if let ValueKind::Argument(index) = value.kind() {
            let attributes = function.global.attributes();
            facts.read_attributes(
                module.iter_attributes(attributes, AttributeIndex::Parameter(index)),
            );
        }
        let Some(inst) = value.as_inst().filter(|inst| !inst.is_broken()) else { return facts };
        if let Some(call) = inst.as_call() {
            if let Some(intrinsic) = Intrinsic::from_call(call) {
                facts.read_intrinsic(intrinsic);
            }
            facts.read_attributes(module.iter_call_attributes(call, AttributeIndex::Return));
        }
        facts.read_metadata(module, inst);
        facts
    }

    /// Whether an `undef` or poison value here would be undefined behavior.
    pub fn is_well_defined(&self) -> bool {
        self.noundef || self.dereferenceable > 0 || self.dereferenceable_or_null > 0
    }

    /// The union of the declared ranges, for an integer of `bits` bits.
    pub fn get_value_range(&self, bits: u32) -> ValueRange {
        let ranges =
            self.ranges.iter().map(|&(low, high)| ValueRange::from_half_open(bits, low, high));
        ranges.reduce(ValueRange::union).unwrap_or(ValueRange::new_full(bits))
    }

    fn read_intrinsic(&mut self, intrinsic: &Intrinsic) {
        let result = intrinsic.properties.result();
        self.dereferenceable = result.dereferenceable.unwrap_or(0);
        (self.align, self.nonnull, self.noundef) = (result.align, result.nonnull, result.noundef);
        self.ranges.extend(result.range);
    }

    fn read_attributes<'a>(&mut self, attributes: impl Iterator<Item = &'a Attribute>) {
        for attribute in attributes {
            match (attribute.kind(), attribute.argument()) {
                (Some(AttrKind::Range), AttrArg::Ranges(ranges)) => {
                    let bounds = ranges.bounds.iter().map(|(low, high)| {
                        Some((i64::try_from(low).ok()?, i64::try_from(high).ok()?))
                    });
                    self.narrow_ranges(bounds.collect());
                }
                (Some(kind), _) => self.read_fact(kind, attribute.as_int()),
                (None, _) => {}
            }
        }
    }

    fn read_metadata<'a>(&mut self, module: &Module<'a>, inst: Inst<'a>) {
        for attachment in inst.attachments() {
            let Some(kind) = AttrKind::from_name(attachment.kind()) else { continue };
            let Some(node) = module.get_node(attachment.md()) else { continue };
            if kind == AttrKind::Range {
                let bounds = node.operands().map(|bound| bound.as_value()?.as_int());
                self.narrow_ranges(bounds.tuples().map(|(low, high)| low.zip(high)).collect());
            } else {
                self.read_fact(kind, node.get_operand(0).and_then(|operand| operand.as_uint()));
            }
        }
    }

    fn read_fact(&mut self, kind: AttrKind, argument: Option<u64>) {
        let bytes = argument.unwrap_or(0);
        match kind {
            AttrKind::Dereferenceable => self.dereferenceable = self.dereferenceable.max(bytes),
            AttrKind::DereferenceableOrNull => {
                self.dereferenceable_or_null = self.dereferenceable_or_null.max(bytes);
            }
            AttrKind::Alignment if bytes.is_power_of_two() => self.align = self.align.max(argument),
            AttrKind::NonNull => self.nonnull = true,
            AttrKind::NoUndef => self.noundef = true,
            _ => {}
        }
    }

    /// All declared range facts hold, so it is valid to keep only the narrowest.
    fn narrow_ranges(&mut self, ranges: Option<SmallVec<(i64, i64), 1>>) {
        let count_values = |ranges: &[(i64, i64)]| -> u128 {
            ranges.iter().map(|&(low, high)| u128::from(high.wrapping_sub(low) as u64)).sum()
        };
        let is_narrower = |new_ranges: &SmallVec<_, _>| {
            self.ranges.is_empty() || count_values(new_ranges) < count_values(&self.ranges)
        };
        if let Some(ranges) = ranges.filter(is_narrower) {
            self.ranges = ranges;
        }
    }
}
