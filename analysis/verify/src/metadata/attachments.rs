//! Attachments on instructions.

use irlens_base::Diagnostics;
use irlens_llvm::{
    AttrArg, AttrKind, AttributeIndex, GlobalKind, Inst, Intrinsic, Md, MdKind, MdNode, MdValue,
    ModRef, Module, Opcode, Type, Value, ValueKind,
    intrinsics::{find_newest_upgrade, is_reserved},
};
use irlens_target::VersionSet;
use rustc_hash::FxHashSet;

use super::{
    ATTACHMENT, cache_hints,
    operands::{MdOperand, NodeName, resolve_operands},
    profile, ranges, report_node_error, scopes, tbaa,
};
use crate::{
    error::{VerifierError, VerifierResult, bail, check_condition, ensure, resolve_node},
    instructions::operators::is_fp_math_type,
    versioned::{VersionedCheck, check_each},
};

const MAX_ALIGNMENT: u64 = 1 << 32;
const ALL_FLOAT_CLASSES: u64 = (1 << 10) - 1;

/// The TBAA tags and alias scope lists that passed verification, by metadata number. The functions
/// of one module may share it.
#[derive(Default)]
pub struct VerifiedMetadataCache(FxHashSet<(MetadataGraph, u32)>);

/// Checks the attachments of one function's instructions.
pub(crate) struct AttachmentChecker<'s> {
    verified: &'s mut VerifiedMetadataCache,
    /// The nodes that failed verification, so that each is reported once per function.
    invalid: FxHashSet<(MetadataGraph, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MetadataGraph {
    Tbaa,
    Scopes,
}

impl<'s> AttachmentChecker<'s> {
    pub(crate) fn new(verified: &'s mut VerifiedMetadataCache) -> Self {
        AttachmentChecker { verified, invalid: FxHashSet::default() }
    }

    #[inline]
    pub(crate) fn check_inst<'a>(
        &mut self,
        module: &Module<'a>,
        inst: Inst<'a>,
        diagnostics: &mut Diagnostics,
    ) {
        for attachment in inst.attachments() {
            let (kind, md) = (attachment.kind(), attachment.md());
            if kind == "dbg" {
                continue;
            }
            let result = self.check_attachment(module, inst, kind, md);
            let result =
                result.map_err(|error| error.restrict_to_versions(get_versions_with_rules(kind)));
            // Of several attachments of one kind, LLVM keeps the last.
            if result.is_err()
                && !is_upgraded_call(inst)
                && inst.get_attachment(kind).is_some_and(|last_md| last_md.range() == md.range())
            {
                report_node_error(result, &ATTACHMENT, attachment.range(), md, diagnostics);
            }
        }
    }

    fn check_graph_once(
        &mut self,
        graph: MetadataGraph,
        md: Md,
        check_graph: impl FnOnce() -> VerifierResult,
    ) -> VerifierResult {
        let MdValue::Ref(number) = md.get() else { return check_graph() };
        let key = (graph, number);
        if self.verified.0.contains(&key) || self.invalid.contains(&key) {
            return Ok(());
        }
        let result = check_graph();
        if result.is_ok() { &mut self.verified.0 } else { &mut self.invalid }.insert(key);
        result
    }

    fn check_attachment<'a>(
        &mut self,
        module: &Module<'a>,
        inst: Inst<'a>,
        kind: &str,
        md: Md<'a>,
    ) -> VerifierResult {
        if let Some(expected_inst) = find_placement_violation(module, inst, kind) {
            bail!("`!{kind}` is not allowed on this `{}`: expected {expected_inst}", inst.opcode());
        }
        let node = || resolve_node(module, md);
        match kind {
            "tbaa" => self.check_graph_once(MetadataGraph::Tbaa, md, || {
                tbaa::check_attached_tag(module, node()?)
            }),
            "alias.scope" | "noalias" => self.check_graph_once(MetadataGraph::Scopes, md, || {
                scopes::check_scope_list(module, node()?)
            }),
            "DIAssignID" | "heapallocsite" => Ok(()),
            "range" => ranges::check_ranges(
                kind,
                &resolve_operands(module, node()?)?,
                inst.ty().scalar_type(),
            ),
            "noalias.addrspace" => {
                ranges::check_ranges(kind, &resolve_operands(module, node()?)?, Type::I32)
            }
            "prof" => profile::check_inst(inst, &resolve_operands(module, node()?)?),
            "memprof" => profile::check_memory_profile(module, node()?).and_check(|| {
                check_condition!(
                    inst.get_attachment("callsite").is_some(),
                    "`!memprof` requires a `!callsite` attachment on the same call"
                )
                .since(23)
            }),
            "mem.cache_hint" => cache_hints::check_hints(module, inst, node()?),
            "inline_history" => check_inline_history(module, node()?),
            "fpmath" => check_leaf_operands(module, kind, node()?).and_check(|| {
                check_condition!(
                    !inst.ty().is_aggregate(),
                    "`!fpmath` cannot apply to the aggregate type `{}`",
                    inst.ty()
                )
                .only_in(VersionSet::until(22))
            }),
            "callsite" => profile::check_call_stack(module, node()?),
            "llvm.access.group" => scopes::check_access_groups(module, node()?),
            "llvm.loop" => check_loop_properties(module, node()?),
            "callee_type" => check_callee_types(module, node()?),
            "mmra" => check_mmra(module, node()?),
            "annotation" => check_annotation(module, node()?),
            _ => check_leaf_operands(module, kind, node()?),
        }
    }
}

/// Returns the releases that verify the attachment `kind`. Older releases accept any node on any
/// instruction.
fn get_versions_with_rules(kind: &str) -> VersionSet {
    VersionSet::since(match kind {
        "memprof" | "callsite" | "llvm.access.group" => 15,
        "mmra" => 19,
        "noalias.addrspace" => 20,
        "nofree" | "captures" | "alloc_token" | "callee_type" | "llvm.loop" => 22,
        "noundef"
        | "invariant.load"
        | "nofpclass"
        | "inline_history"
        | "mem.cache_hint"
        | "amdgpu.expected.active.lanes" => 23,
        _ => return VersionSet::ALL,
    })
}

/// Whether LLVM auto-upgrades the call `inst` or converts it to a debug record. Both drop its
/// attachments.
fn is_upgraded_call(inst: Inst) -> bool {
    let callee = inst.as_call().and_then(|call| call.callee_name().zip(call.signature()));
    callee.is_some_and(|(name, signature)| {
        let is_current = || {
            Intrinsic::find_for_global(name)
                .is_some_and(|intrinsic| intrinsic.match_signature(signature).is_ok())
        };
        name.starts_with("llvm.dbg.")
            || (find_newest_upgrade(name, signature).is_some() && !is_current())
    })
}

/// If the attachment `kind` is not allowed on `inst`, describes the instructions that allow it.
fn find_placement_violation(module: &Module, inst: Inst, kind: &str) -> Option<&'static str> {
    use Opcode::*;
    let opcode = inst.opcode();
    let accesses_memory = matches!(opcode, Load | Store | AtomicRmw | CmpXchg);
    let calls_intrinsic =
        || inst.as_call().and_then(|call| call.callee_name()).is_some_and(is_reserved);
    let returns_pointer = inst.ty().is_pointer();
    let (is_valid, expected_inst) = match kind {
        "tbaa" => (
            accesses_memory || matches!(opcode, Call | VaArg),
            "a load, store, atomic operation, `call` or `va_arg`",
        ),
        "range" => (matches!(opcode, Load | Call | Invoke), "a `load`, `call` or `invoke`"),
        "noalias.addrspace" => {
            (accesses_memory || opcode == Call, "a load, store, atomic operation or `call`")
        }
        "invariant.group" => (matches!(opcode, Load | Store), "a `load` or `store`"),
        "nonnull" | "align" => {
            (opcode == Load && returns_pointer, "a `load` of a pointer; a call takes the attribute")
        }
        "dereferenceable" | "dereferenceable_or_null" => (
            matches!(opcode, Load | IntToPtr) && returns_pointer,
            "a `load` or `inttoptr` with a pointer result; a call takes the attribute",
        ),
        "nofree" => {
            (opcode == IntToPtr && returns_pointer, "an `inttoptr` with a scalar pointer result")
        }
        "fpmath" => (is_fp_math_type(inst.ty()), "an instruction with a floating-point result"),
        "nofpclass" => {
            (opcode == Load && is_fp_math_type(inst.ty()), "a `load` of a floating-point type")
        }
        "noundef" => (opcode == Load, "a `load`; a call takes the attribute"),
        "invariant.load" => (
            opcode == Load
                || (calls_intrinsic() && !get_call_mod_ref(module, inst).contains(ModRef::WRITE)),
            "a `load`, or a call of an intrinsic that does not write memory",
        ),
        "mem.cache_hint" => (
            accesses_memory
                || matches!(opcode, Fence | VaArg | CatchPad | CatchRet)
                || (calls_intrinsic() && !get_call_mod_ref(module, inst).is_empty()),
            "a memory instruction, or a call of an intrinsic that accesses memory",
        ),
        "memprof" | "callsite" | "callee_type" | "alloc_token" | "inline_history" => {
            (inst.as_call().is_some(), "a call")
        }
        "captures" => (
            opcode == Store
                && inst.accessed_pointer_and_type().is_some_and(|(_, ty)| ty.is_pointer()),
            "a `store` of a pointer",
        ),
        "mmra" => (
            accesses_memory || opcode == Fence || !get_call_mod_ref(module, inst).is_empty(),
            "a fence or an instruction that accesses memory",
        ),
        _ => return None,
    };
    (!is_valid && !inst.ty().is_unknown()).then_some(expected_inst)
}

/// Returns the memory effects of the call `inst`, or no effects if `inst` is not a call.
fn get_call_mod_ref(module: &Module, inst: Inst) -> ModRef {
    let Some(call) = inst.as_call() else { return ModRef::empty() };
    if !call.bundles().is_empty() {
        return ModRef::all();
    }
    let declared_effects = module.iter_call_attributes(call, AttributeIndex::Function);
    let declared_effects = declared_effects
        .filter(|attribute| attribute.kind() == Some(AttrKind::Memory))
        .filter_map(|attribute| {
            if let AttrArg::Memory(effects) = attribute.argument() { Some(*effects) } else { None }
        });
    let all_effects = declared_effects
        .chain(Intrinsic::from_call(call).map(|intrinsic| intrinsic.newest_properties.memory));
    all_effects.fold(ModRef::all(), |allowed, effects| allowed & effects.union_of_locations())
}

/// Checks the attachment kinds whose rules do not descend into nested nodes.
fn check_leaf_operands<'a>(module: &Module<'a>, kind: &str, node: MdNode<'a>) -> VerifierResult {
    let (operands, name) = (&resolve_operands(module, node)?[..], NodeName(node));
    let get_single_i64 = || match operands {
        [MdOperand::Int(value)] if value.ty() == Type::I64 => value.as_uint(),
        _ => None,
    };
    match kind {
        "nonnull" | "nofree" | "noundef" => {
            return check_condition!(
                operands.is_empty(),
                "invalid `!{kind}` node {name}: expected the empty node `!{{}}`"
            )
            .since(16);
        }
        "nofpclass" => ensure!(
            matches!(operands, [MdOperand::Int(mask)] if mask.ty() == Type::I32 && matches!(mask.as_uint(), Some(1..=ALL_FLOAT_CLASSES))),
            "invalid `!nofpclass` node {name}: expected one `i32` mask from 1 to {ALL_FLOAT_CLASSES}"
        ),
        "amdgpu.expected.active.lanes" => ensure!(
            matches!(operands, [MdOperand::Int(count)] if count.ty() == Type::I32),
            "invalid `!{kind}` node {name}: expected one `i32`"
        ),
        "dereferenceable" | "dereferenceable_or_null" => {
            ensure!(
                get_single_i64().is_some(),
                "invalid `!{kind}` node {name}: expected one `i64`, as in `!{{i64 8}}`"
            );
        }
        "align" => ensure!(
            get_single_i64().is_some_and(|bytes| bytes.is_power_of_two() && bytes <= MAX_ALIGNMENT),
            "invalid `!align` node {name}: expected one `i64` that is a power of two, at most {MAX_ALIGNMENT}"
        ),
        "fpmath" => ensure!(
            matches!(operands, [MdOperand::Value(value)] if value.ty() == Type::FLOAT && is_positive_finite(value.kind())),
            "invalid `!fpmath` node {name}: expected one positive, finite `float`, as in `!{{float 2.5}}`"
        ),
        "captures" => {
            const CAPTURE_COMPONENTS: [&str; 4] =
                ["address", "address_is_null", "provenance", "read_provenance"];
            let is_component = |operand: &MdOperand| matches!(operand, MdOperand::String(text) if CAPTURE_COMPONENTS.contains(&&**text));
            ensure!(
                !operands.is_empty() && operands.iter().all(is_component),
                "invalid `!captures` node {name}: expected one or more of the strings `{}`",
                CAPTURE_COMPONENTS.join("`, `")
            );
        }
        "alloc_token" => ensure!(
            matches!(operands, [MdOperand::String(_), MdOperand::Int(_)]),
            "invalid `!alloc_token` node {name}: expected `!{{type name string, integer}}`"
        ),
        _ => ensure!(
            operands
                .iter()
                .filter_map(MdOperand::as_node)
                .all(|node| node.kind() != MdKind::DILocation),
            "`!{kind}` node {name} has a `!DILocation` operand, which only `!dbg` and `!llvm.loop` allow"
        ),
    }
    Ok(())
}

fn is_positive_finite(constant: ValueKind) -> bool {
    matches!(constant, ValueKind::Float(bits) if (f64::MIN_POSITIVE..f64::INFINITY).contains(&f64::from_bits(bits)))
}

fn check_loop_properties<'a>(module: &Module<'a>, id: MdNode<'a>) -> VerifierResult {
    const TRIP_COUNT: &str = "llvm.loop.estimated_trip_count";
    for property in resolve_operands(module, id)?.iter().filter_map(MdOperand::as_node) {
        if property.get_operand(0).and_then(Md::as_str).is_some_and(|name| name == TRIP_COUNT) {
            ensure!(
                matches!(resolve_operands(module, property)?[..], [_, MdOperand::Int(count)] if count.ty().int_bits() <= Some(32)),
                "invalid `{TRIP_COUNT}` property {}: expected one integer of at most 32 bits",
                NodeName(property)
            );
        }
    }
    Ok(())
}

fn check_callee_types<'a>(module: &Module<'a>, list: MdNode<'a>) -> VerifierResult {
    check_each(resolve_operands(module, list)?, |entry| {
        let MdOperand::Node(entry) = entry else {
            bail!("invalid `!callee_type` list {}: expected only nodes", NodeName(list))
        };
        let is_generalized = |name: &str| name.ends_with(".generalized");
        let (rejected_by, expected) = match &resolve_operands(module, entry)?[..] {
            [MdOperand::String(name)] if is_generalized(name) => {
                (VersionSet::until(22), "the offset 0 and then")
            }
            [MdOperand::Int(offset), MdOperand::String(name)]
                if offset.as_int() == Some(0) && is_generalized(name) =>
            {
                (VersionSet::since(23), "no offset, only")
            }
            _ => (VersionSet::ALL, "(after the offset 0, in LLVM 22)"),
        };
        let message = format!(
            "invalid `!callee_type` entry {}: expected {expected} a type name that ends in `.generalized`",
            NodeName(entry)
        );
        Err(VerifierError::without_code(None, message)).only_in(rejected_by)
    })
}

fn check_inline_history<'a>(module: &Module<'a>, list: MdNode<'a>) -> VerifierResult {
    /// A longer chain of aliases is a cycle, which is reported on the aliases.
    const MAX_ALIAS_DEPTH: usize = 64;
    let is_function = |mut value: Value<'a>| {
        for _ in 0..MAX_ALIAS_DEPTH {
            let Some(name) = value.strip_pointer_casts().as_global() else { return false };
            let Some(global) = module.get_global(name) else { break };
            match global.initial_value() {
                Some(aliasee) if global.kind == GlobalKind::Alias => value = aliasee,
                _ => return global.is_function(),
            }
        }
        true
    };
    check_condition!(
        resolve_operands(module, list)?.iter().all(|entry| match *entry {
            MdOperand::Value(value) => is_function(value),
            _ => matches!(entry, MdOperand::Null),
        }),
        "invalid `!inline_history` list {}: expected only functions and `null`",
        NodeName(list)
    )
}

fn check_mmra<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    let is_tag = |node| {
        Ok(matches!(
            resolve_operands(module, node)?[..],
            [MdOperand::String(_), MdOperand::String(_)]
        ))
    };
    if is_tag(node)? {
        return Ok(());
    }
    ensure!(
        node.kind() == MdKind::Tuple,
        "invalid `!mmra` node {}: expected a tuple",
        NodeName(node)
    );
    for entry in resolve_operands(module, node)? {
        ensure!(
            entry.as_node().map_or(Ok(false), is_tag)?,
            "invalid `!mmra` node {}: expected a tag (a pair of strings) or a list of tags",
            NodeName(node)
        );
    }
    Ok(())
}

fn check_annotation<'a>(module: &Module<'a>, node: MdNode<'a>) -> VerifierResult {
    let entries = resolve_operands(module, node)?;
    ensure!(
        !entries.is_empty(),
        "invalid `!annotation` node {}: expected a tuple with at least one operand",
        NodeName(node)
    );
    for entry in entries {
        let is_valid = match entry {
            MdOperand::Node(inner) if inner.kind() == MdKind::Tuple => {
                resolve_operands(module, inner)?.iter().all(MdOperand::is_string)
            }
            _ => entry.is_string(),
        };
        ensure!(
            is_valid,
            "invalid `!annotation` node {}: expected only strings and tuples of strings",
            NodeName(node)
        );
    }
    Ok(())
}
