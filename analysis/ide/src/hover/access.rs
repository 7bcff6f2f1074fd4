//! The hover on a load or a store: what may clobber it, and why that could not be ruled out.

use irlens_base::wording::format_bytes;
use irlens_db::lints::memory::foreign_access;
use irlens_llvm::{Inst, ModRef, Opcode};
use irlens_memory::{
    alias::{AliasAnalysis, AliasReason, CrossIteration, MemoryLocation, ModRefResult},
    out_of_bounds::find_out_of_bounds_access,
    pointer_decomposition::decompose_pointer,
};
use itertools::Itertools;

use super::{licm, pointer::format_origin_address};
use crate::{
    cursor::llvm::CursorContext,
    render::{
        alias_reason::{describe_alias_reason, describe_inst_with_callee, describe_tag_relation},
        explanation::{ExplanationRenderer, format_prose_list},
        markdown::{format_code, format_limited_list},
    },
};

/// The limit on the accesses that one hover compares with, nearest first.
const MAX_COMPARED_ACCESSES: usize = 400;

/// The limit on the listed accesses that were ruled out.
const MAX_SHOWN_NON_CONFLICTS: usize = 3;

pub(super) fn render_section(cursor: &CursorContext, inst: Inst) -> Option<String> {
    let function = cursor.function?;
    let inst = function.body.get_inst(inst.id()?);
    let (aliases, renderer) = (
        function.create_alias_analysis(),
        ExplanationRenderer { document: cursor.document, function },
    );
    let hover =
        AccessHover { renderer, aliases: &aliases, inst, location: aliases.get_location(inst)? };
    let paragraphs = [
        Some(hover.render_summary()),
        hover.render_out_of_bounds(),
        Some(hover.render_conflicts()),
        licm::render_section(renderer, &aliases, inst),
    ];
    Some(paragraphs.into_iter().flatten().join("\n\n"))
}

struct AccessHover<'h, 'a> {
    renderer: ExplanationRenderer<'h, 'a>,
    aliases: &'h AliasAnalysis<'h, 'a>,
    inst: Inst<'a>,
    location: MemoryLocation<'a>,
}

/// The effect of `inst` on the hovered memory location.
struct AccessComparison<'a> {
    inst: Inst<'a>,
    mod_ref: ModRefResult<'a>,
    cross_iteration: CrossIteration,
}

impl<'a> AccessHover<'_, 'a> {
    fn render_summary(&self) -> String {
        let provenance = self.aliases.get_provenance(self.location.pointer);
        let targets = format_prose_list(provenance.origins.iter().map(format_origin_address));
        let size = self
            .location
            .size
            .bytes()
            .map_or("a scalable number of bytes".to_owned(), format_bytes);
        let tag = self
            .location
            .tag
            .map(|tag| format!(", as {}", format_code(self.aliases.tbaa.describe_tag(tag))));
        let choice = if provenance.origins.len() > 1 { "one of " } else { "" };
        let address = match provenance.origins.len() {
            _ if provenance.is_partial => String::new(),
            0 => String::new(),
            _ => format!(" at {choice}{targets}"),
        };
        format!("**Aliasing.** It accesses {size}{address}{}.", tag.unwrap_or_default())
    }

    fn render_out_of_bounds(&self) -> Option<String> {
        let (function, bytes) = (self.renderer.function, self.location.size.bytes()?);
        let address = decompose_pointer(function, self.location.pointer);
        let violation = find_out_of_bounds_access(function, &address, bytes)?;
        // The message puts names between single backticks, which a quoted name could break out of.
        let message = foreign_access::format_message(self.inst, &address, bytes, violation);
        let message = if message.contains('"') { format_code(message) } else { message };
        Some(format!("**This access is outside its object:** {message}."))
    }

    /// A load conflicts with earlier writes, and a write with every access.
    fn conflicting_effects(&self) -> ModRef {
        if self.inst.opcode() == Opcode::Load { ModRef::WRITE } else { ModRef::all() }
    }

    fn render_conflicts(&self) -> String {
        let (others, count) = self.aliases.list_conflict_candidates(self.inst);
        let comparisons =
            others.take(MAX_COMPARED_ACCESSES).map(|other| self.compare_access(other));
        let (mut conflicts, non_conflicts): (Vec<_>, Vec<_>) =
            comparisons.partition(|comparison| {
                comparison.mod_ref.access.intersects(self.conflicting_effects())
            });
        conflicts.sort_by_key(|comparison| !comparison.mod_ref.may_write());
        let is_load = self.inst.opcode() == Opcode::Load;
        let heading = match (conflicts.is_empty(), is_load) {
            (true, true) => "Nothing in this function may clobber it.",
            (true, false) => "Nothing else in this function may clobber or read it.",
            (false, true) => "It may be clobbered by:",
            (false, false) => "It may be clobbered, or read, by:",
        };
        let mut paragraphs = vec![
            heading.to_owned(),
            format_limited_list(&conflicts, |comparison| self.describe_conflict(comparison)),
        ];
        if let omitted_count @ 1.. = count.saturating_sub(MAX_COMPARED_ACCESSES) {
            let rest = format!("`irlens analyze alias` compares the other {omitted_count}");
            if conflicts.is_empty() {
                paragraphs[0] = "No clobber was found.".to_owned();
            }
            paragraphs.push(format!(
                "Only the nearest {MAX_COMPARED_ACCESSES} accesses were compared; {rest}."
            ));
        }
        paragraphs.extend(self.render_non_conflicts(&non_conflicts));
        paragraphs.iter().filter(|paragraph| !paragraph.is_empty()).join("\n\n")
    }

    fn compare_access(&self, inst: Inst<'a>) -> AccessComparison<'a> {
        let query = |cross_iteration| AccessComparison {
            inst,
            mod_ref: self.aliases.get_mod_ref(inst, &self.location, cross_iteration),
            cross_iteration,
        };
        let conflicts = |comparison: &AccessComparison| {
            comparison.mod_ref.access.intersects(self.conflicting_effects())
        };
        let same = query(CrossIteration::No);
        if conflicts(&same) {
            same
        } else {
            Some(query(CrossIteration::Yes)).filter(conflicts).unwrap_or(same)
        }
    }

    fn describe_conflict(
        &self,
        &AccessComparison { inst, mod_ref, cross_iteration }: &AccessComparison<'a>,
    ) -> String {
        let iteration_note =
            if cross_iteration == CrossIteration::Yes { ", in another iteration" } else { "" };
        let cause = describe_clobber(
            self.renderer,
            self.aliases,
            inst,
            mod_ref.reason,
            Some(&self.location),
        );
        format!("{}{iteration_note}: {cause}", describe_inst_with_callee(self.renderer, inst))
    }

    fn render_non_conflicts(&self, non_conflicts: &[AccessComparison<'a>]) -> Option<String> {
        let shown = non_conflicts.get(..MAX_SHOWN_NON_CONFLICTS).unwrap_or(non_conflicts);
        let describe = |comparison: &AccessComparison<'a>| {
            format!(
                "{}: {}",
                describe_inst_with_callee(self.renderer, comparison.inst),
                describe_alias_reason(self.renderer, self.aliases, comparison.mod_ref.reason)
            )
        };
        let heading = match non_conflicts.len() {
            0 => return None,
            1..=MAX_SHOWN_NON_CONFLICTS => "Ruled out:".to_owned(),
            count => format!("{count} were ruled out. The nearest:"),
        };
        Some(format!("{heading}\n\n{}", format_limited_list(shown, describe)))
    }
}

/// Why `writer` could not be ruled out, with what the tags say if that matters.
pub(super) fn describe_clobber<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    aliases: &AliasAnalysis<'_, 'a>,
    writer: Inst<'a>,
    reason: AliasReason<'a>,
    location: Option<&MemoryLocation<'a>>,
) -> String {
    let other =
        aliases.get_location(writer).filter(|_| !matches!(reason, AliasReason::Distance { .. }));
    let tags = location
        .zip(other)
        .and_then(|(location, other)| describe_tag_relation(aliases, location, &other));
    [Some(describe_alias_reason(renderer, aliases, reason)), tags].into_iter().flatten().join("; ")
}
