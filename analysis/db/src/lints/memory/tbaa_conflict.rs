//! Accesses to the same bytes whose `!tbaa` tags imply no alias.

use irlens_base::{Diagnostics, code};
use irlens_llvm::{Inst, Opcode};
use irlens_memory::alias::AliasAnalysis;

use super::{
    prior_accesses::{PriorAccess, is_clobbered_between},
    storage_reuse::{is_guarded_by_discriminant, may_reuse_storage},
};

code! {
    /// Two accesses provably touch the same bytes, one of them writes, and their `!tbaa` tags say that
    /// they cannot alias. A pass that asks only the tags may reorder them, or forward a stale value.
    /// Give both one tag, or a tag of a common ancestor type, or remove one tag.
    ///
    /// In FIR, two members of a COMMON block share bytes and only one is a TARGET. Flang 22 then gives
    /// them such tags.
    TBAA_CONFLICT = "tbaa-conflict", Warning, ll: concat!(
        "define float @f(ptr %p) {\n  store i32 1, ptr %p, !tbaa !3\n",
        "  %v = load float, ptr %p, !tbaa !4\n  ret float %v\n}\n",
        "!0 = !{!\"root\"}\n!1 = !{!\"int\", !0}\n!2 = !{!\"float\", !0}\n",
        "!3 = !{!1, !1, i64 0}\n!4 = !{!2, !2, i64 0}"
    );
}

pub(super) fn check_access<'a>(
    aliases: &AliasAnalysis<'_, 'a>,
    inst: Inst<'a>,
    prior_accesses: &[PriorAccess<'a>],
    out: &mut Diagnostics,
) {
    if prior_accesses.is_empty() {
        return;
    }
    let Some(attachment) = inst.get_attachment("tbaa") else { return };
    let tbaa = &aliases.tbaa;
    let is_write = |access: Inst| access.opcode() != Opcode::Load;
    // Accesses before the last write concern a value that has been overwritten.
    let last_write = prior_accesses.iter().position(|prior| is_write(prior.inst));
    let since_last_write =
        &prior_accesses[..last_write.map_or(prior_accesses.len(), |index| index + 1)];
    let conflict = since_last_write.iter().map(|prior| prior.inst).find_map(|prior| {
        let has_other_tag = prior.get_attachment("tbaa")?.get() != attachment.get();
        if !has_other_tag || !(is_write(inst) || is_write(prior)) {
            return None;
        }
        let (tag, prior_tag) = (tbaa.get_inst_tag(inst)?, tbaa.get_inst_tag(prior)?);
        (!tbaa.compare_tags(tag, prior_tag).may_alias()).then_some((prior, tag, prior_tag))
    });
    let Some((prior, tag, prior_tag)) = conflict else { return };

    // A call may give the memory a new type, as assigning to a `std::variant` does. If the access
    // tests a discriminant first, so may a store through another pointer.
    let is_union_member = is_guarded_by_discriminant(aliases, inst);
    if is_clobbered_between(aliases, prior, inst, |def| is_union_member || def.opcode().is_call()) {
        return;
    }
    if inst.opcode() == Opcode::Store && may_reuse_storage(aliases, prior, inst) {
        return;
    }

    let (tag, prior_tag) = (tbaa.describe_tag(tag), tbaa.describe_tag(prior_tag));
    let message = format!(
        "this {} touches the same bytes as an earlier {}, but their tags `{tag}` and `{prior_tag}` say \
         that they cannot alias; give them one tag, or remove one",
        inst.opcode().name(),
        prior.opcode().name(),
    );
    let note = format!("the same bytes are accessed as `{prior_tag}` here");
    out.report(&TBAA_CONFLICT, inst.range(), message).add_related(prior.range(), note);
}
