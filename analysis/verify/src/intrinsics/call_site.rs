//! [`CallSite`]: the accessors and common checks for a call of an intrinsic.

use std::borrow::Cow;

use irlens_base::TextRange;
use irlens_llvm::{
    AttrKind, Attribute, AttributeIndex, Call, DebugFormat, Inst, Module, Opcode, Type, Value,
    cfg::FunctionAnalyses,
};

use super::release::ReleaseContext;
use crate::error::{VerifierResult, ensure};

/// A call whose types match the intrinsic table and whose `immarg` arguments are literals, so that
/// indexing a fixed parameter cannot panic.
pub(super) struct CallSite<'a, 'f> {
    pub(super) function: &'f FunctionAnalyses<'a>,
    pub(super) call: Call<'a>,
    /// The intrinsic's name without `llvm.` and type suffixes.
    pub(super) name: &'static str,
    pub(super) release: &'f ReleaseContext,
}

impl<'a> CallSite<'a, '_> {
    pub(super) fn module(&self) -> &'a Module<'a> {
        self.function.module
    }

    /// Whether the checked release is `first` or a later one.
    pub(super) fn is_since(&self, first: u8) -> bool {
        self.release.is_since(first)
    }

    /// Checks that argument `index` is a metadata node with exactly one string.
    pub(super) fn require_string_node(&self, index: usize, subject: &str) -> VerifierResult {
        let node = self.get_argument(index).as_metadata().and_then(|md| self.module().get_node(md));
        ensure!(
            node.is_some_and(|node| node.operands().len() == 1 && node.operands().all(|operand| operand.as_str().is_some())),
            at self.get_argument_range(index),
            "invalid {subject} argument: expected a metadata node with one string"
        );
        Ok(())
    }

    pub(super) fn get_argument(&self, index: usize) -> Value<'a> {
        self.function.body.get_value(self.call.argument_uses().get_in_bounds(index).value)
    }

    pub(super) fn argument_count(&self) -> usize {
        self.call.argument_uses().len()
    }

    pub(super) fn get_argument_type(&self, index: usize) -> Type {
        self.get_argument(index).ty()
    }

    pub(super) fn result_type(&self) -> Type {
        self.call.inst.ty()
    }

    pub(super) fn get_argument_range(&self, index: usize) -> TextRange {
        self.call.argument_uses().get_in_bounds(index).typed_range()
    }

    /// An `immarg` integer, zero-extended.
    pub(super) fn get_unsigned_argument(&self, index: usize) -> u64 {
        self.get_argument(index).as_uint().unwrap_or(u64::MAX)
    }

    /// An `immarg` integer, sign-extended.
    pub(super) fn get_signed_argument(&self, index: usize) -> i64 {
        self.get_argument(index).as_int().unwrap_or(i64::MIN)
    }

    /// A `metadata !"..."` argument.
    pub(super) fn get_string_argument(&self, index: usize) -> Option<Cow<'a, str>> {
        self.get_argument(index).as_metadata()?.as_str()
    }

    /// Returns the attribute `kind` of argument `index`, from the call site or the declaration.
    pub(super) fn find_argument_attribute(
        &self,
        index: usize,
        kind: AttrKind,
    ) -> Option<&'a Attribute> {
        self.module().find_call_attribute(self.call, AttributeIndex::Parameter(index as u32), kind)
    }

    /// Returns the instruction after the call in its block, skipping debug records.
    pub(super) fn find_next_inst(&self) -> Option<Inst<'a>> {
        let (body, inst) = (self.function.body, self.call.inst);
        let following_insts = body.insts().skip(inst.id()?.as_u32() as usize + 1);
        following_insts
            .take_while(|next| next.block() == inst.block())
            .find(|next| DebugFormat::from_inst(*next).is_none())
    }

    pub(super) fn check_argument_max(
        &self,
        index: usize,
        limit: u64,
        subject: &str,
    ) -> VerifierResult {
        ensure!(self.get_unsigned_argument(index) <= limit, at self.get_argument_range(index), "invalid {subject} `{}`: expected a value from 0 to {limit}", self.get_argument(index));
        Ok(())
    }

    pub(super) fn require_element_type(&self, index: usize) -> VerifierResult<Option<Type>> {
        let slot = AttributeIndex::Parameter(index as u32);
        let mut attributes = self.module().iter_attributes(self.call.attributes(), slot);
        let attribute =
            attributes.find(|attribute| attribute.kind() == Some(AttrKind::ElementType));
        ensure!(attribute.is_some(), at self.get_argument_range(index), "argument {} of `llvm.{}` requires an `elementtype(...)` attribute", index + 1, self.name);
        Ok(attribute.and_then(Attribute::as_type))
    }

    /// Checks that argument 0 and the result are both scalars, or vectors with the same element
    /// count.
    pub(super) fn check_same_shape(&self) -> VerifierResult {
        let (from, to) = (self.get_argument_type(0), self.result_type());
        ensure!(
            from.element_count() == to.element_count(),
            "the argument type `{from}` and the result type `{to}` must both be scalars, or vectors with the same element count"
        );
        Ok(())
    }
}

/// Returns `value` as a call if its callee is the intrinsic `name`.
pub(super) fn as_intrinsic_call<'a>(value: Value<'a>, name: &str) -> Option<Call<'a>> {
    value.as_inst()?.as_call().filter(|&call| call.intrinsic_name() == Some(name))
}

pub(super) fn is_alloca(value: Value) -> bool {
    value.as_inst_with_opcode(Opcode::Alloca).is_some()
}
