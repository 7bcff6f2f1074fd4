//! Invalid storage operands that Flang accepts, and derives wrong TBAA tags from.

use irlens_base::{Diagnostics, Edit, Fix, code};
use irlens_fir::{
    Function, OpId, StorageClause,
    address::{AddressAnalysis, UnderlyingObject},
    storage::{Member, Storage, StorageAnalysis, Subset},
};

use super::memory::TBAA_CONFLICT;

code! {
    /// A declare's storage operand gives the variable one byte offset, but its declared address has
    /// another. Flang uses the operand, so its TBAA tags can mark overlapping variables as
    /// no-alias.
    STORAGE_OFFSET = "storage-offset", Warning, fir: r#"func.func @f() {
  %c4 = arith.constant 4 : index
  %block = fir.alloca !fir.array<8xi8>
  %byte = fir.coordinate_of %block, %c4 : (!fir.ref<!fir.array<8xi8>>, index) -> !fir.ref<i8>
  %a = fir.declare %byte storage(%block[0]) {uniq_name = "_QFfEa"} : (!fir.ref<i8>, !fir.ref<!fir.array<8xi8>>) -> !fir.ref<i8>
  return
}"#;

    /// A variable starts inside its storage and ends beyond it. Flang checks only where it starts.
    STORAGE_OVERRUN = "storage-overrun", Warning, fir: r#"func.func @f() {
  %block = fir.alloca !fir.array<4xi8>
  %wide = fir.convert %block : (!fir.ref<!fir.array<4xi8>>) -> !fir.ref<f64>
  %a = fir.declare %wide storage(%block[0]) {uniq_name = "_QFfEa"} : (!fir.ref<f64>, !fir.ref<!fir.array<4xi8>>) -> !fir.ref<f64>
  return
}"#;
}

pub(super) fn check_storage(function: Function, out: &mut Diagnostics) {
    for storage in &StorageAnalysis::new(function, &mut AddressAnalysis::new(function)).blocks {
        for member in &storage.members {
            let op = function.get_op(member.declare);
            let Some(clause) = op.storage_clause() else {
                continue;
            };
            if !op.has_syntax_error {
                check_address(function, storage, member, clause, out);
                check_end(storage, member, clause, out);
            }
        }
        if storage.is_target {
            continue;
        }
        for subset in &storage.subsets {
            check_target_attributes(function, storage, subset, out);
        }
    }
}

fn check_address(
    function: Function,
    storage: &Storage,
    member: &Member,
    clause: &StorageClause,
    out: &mut Diagnostics,
) {
    let (name, declared_offset) = (member.name(), member.offset);
    if let Some(other) = member.foreign_object {
        let actual = function.format_object_name(other);
        let message = format!(
            "`{name}` is declared in `{}`, but its address lies in `{actual}`",
            storage.name
        );
        out.report(&STORAGE_OFFSET, clause.range, message);
    }
    if !member.has_address_mismatch() {
        return;
    }
    let Some(actual) = member.address_offset else { return };
    let message = format!(
        "`{name}` is declared at byte {declared_offset} of `{}`, but its address is byte {actual}",
        storage.name
    );
    let diagnostic = out.report(&STORAGE_OFFSET, clause.range, message);
    let corrected_offset = clause.offset.and_then(|written_offset| {
        u64::try_from(i128::from(written_offset) + actual - i128::from(declared_offset)).ok()
    });
    if let (Some(range), Some(corrected_offset)) = (clause.offset_range, corrected_offset) {
        diagnostic.add_fix(Fix::new_suggestion(
            format!("Change the offset to {corrected_offset}"),
            [Edit::replace(range, corrected_offset.to_string())],
        ));
    }
}

fn check_end(storage: &Storage, member: &Member, clause: &StorageClause, out: &mut Diagnostics) {
    let Some(size) = storage.size.into_iter().chain(member.declared_storage_end).min() else {
        return;
    };
    // The verifier reports a start beyond the type of the storage operand.
    let starts_inside = member.declared_storage_end.is_none_or(|end| member.offset <= end);
    if starts_inside && member.size.is_some() && member.end > size.max(member.offset) {
        let (name, first, last) = (member.name(), member.offset, member.end - 1);
        let message = format!(
            "`{name}` needs bytes {first} to {last}, but `{}` has only {size} bytes",
            storage.name
        );
        out.report(&STORAGE_OVERRUN, clause.range, message);
    }
}

/// Flang tags a TARGET member under `target data`, and any other under `global data`.
fn check_target_attributes(
    function: Function,
    storage: &Storage,
    subset: &Subset,
    out: &mut Diagnostics,
) {
    if !matches!(storage.underlying_object, UnderlyingObject::Global(_)) {
        return;
    }
    // The non-TARGET and the TARGET member with the greatest end offset so far.
    let mut farthest: [Option<&Member>; 2] = [None, None];
    let mut reported: Option<OpId> = None;
    for member in storage.iter_subset_members(subset) {
        let kind = usize::from(member.is_target);
        if let Some(other) = farthest[1 - kind].filter(|other| other.overlaps(member)) {
            let (target, non_target) =
                if member.is_target { (member, other) } else { (other, member) };
            if reported.replace(non_target.declare) != Some(non_target.declare) {
                report_target_mismatch(function, storage, target, non_target, out);
            }
        }
        if farthest[kind].is_none_or(|earlier| earlier.end < member.end) {
            farthest[kind] = Some(member);
        }
    }
}

fn report_target_mismatch(
    function: Function,
    storage: &Storage,
    target: &Member,
    non_target: &Member,
    out: &mut Diagnostics,
) {
    let message = format!(
        "`{}` shares bytes {} to {} of `{}` with `{}`, but only `{4}` is a TARGET, so Flang 22 tags them as never \
         aliasing; give both the TARGET attribute or neither",
        non_target.name(),
        non_target.offset.max(target.offset),
        non_target.end.min(target.end) - 1,
        storage.name,
        target.name(),
    );
    out.report(&TBAA_CONFLICT, function.get_op(non_target.declare).name_range, message)
        .add_related(function.get_op(target.declare).name_range, "declared as a TARGET here");
}
