//! Every load that LLVM 22 or 23 proves dereferenceable and aligned is proved here too, unless LLVM's
//! proof is unsound in a known way, and irlens's prediction of LLVM's answer is right.
//!
//! `SPECULATION_FILES=10000` runs the whole corpus.

use std::{collections::HashSet, path::Path};

use irlens_base::{Edit, apply_edits};
use irlens_db::Document;
use irlens_ide::FunctionFilter;
use irlens_llvm::{Inst, Opcode};
use irlens_memory::{
    range::ProgramPoint,
    speculation::{
        Deallocation, FactSource, NonNullProof, SpeculationAnalysis, SpeculationBlocker,
        UnprovedCondition,
    },
    upstream::UpstreamResult,
};
use support::{
    command::run_command,
    document::open_with_version,
    get_case_count, get_repository_path, list_files,
    llvm::{find_mini_opt, sample_valid_files},
};

const PROBE: &str = "%irlens.probe.";

#[derive(Debug, Default)]
struct SpeculationComparison {
    loads: usize,
    proved_by_llvm: usize,
    proved_by_both: usize,
    blocked_by_a_cast: usize,
    blocked_by_deallocation: usize,
    blocked_by_poison: usize,
    /// Proved by both where it stands, yet not speculatable: volatile, say, or guarded.
    proved_but_not_movable: usize,
    proved_only_here: usize,
    mismatches: Vec<String>,
}

/// Calls `visit` on each load, with the offset of its chunk.
fn for_each_load(
    document: &Document,
    mut visit: impl for<'a> FnMut(u32, &SpeculationAnalysis<'_, 'a>, Inst<'a>),
) {
    let result = FunctionFilter::File.try_for_each(document, |chunk, function| {
        let speculation = SpeculationAnalysis::new(function);
        let loads = function.body.insts().filter(|inst| inst.opcode() == Opcode::Load);
        loads.for_each(|load| visit(chunk.start().into(), &speculation, load));
        Ok::<_, ()>(())
    });
    result.unwrap();
}

/// LLVM reports pointers, not loads, so this gives each load a pointer of its own, named after the
/// load's offset in `document`. `None` if there is no load.
fn insert_probes(document: &Document) -> Option<String> {
    let mut edits = Vec::new();
    for_each_load(document, |chunk, _, load| {
        let (pointer, start) = (load.uses().get_in_bounds(0), load.range().start());
        let probe = format!("{PROBE}{}", chunk + u32::from(start));
        let (typed, ty) =
            (&load.body.text[pointer.typed_range()], load.get_operand(0).unwrap().ty());
        let cast = Edit::insert(start, format!("{probe} = bitcast {typed} to {ty}\n"));
        edits.extend(
            [cast, Edit::replace(pointer.range, probe)].map(|it| it.shift_by(chunk.into())),
        );
    });
    (!edits.is_empty()).then(|| apply_edits(&document.text(), &edits))
}

fn parse_probe_offset(text: &str) -> Option<u32> {
    text.split_once(PROBE)?.1.split(' ').next()?.parse().ok()
}

/// The offsets in the names of the probes that LLVM `version` proves.
fn find_proved_probes(probed: &str, version: u8) -> Option<HashSet<u32>> {
    let passes = if version < 23 { "-passes=print-memderefs" } else { "-passes=print<mem-derefs>" };
    let report = run_command(find_mini_opt(version).args([passes, "-"]), probed);
    let aligned = report.stderr.lines().filter(|line| line.ends_with("(aligned)"));
    // A probe upsets the few files that pin the order of a value's uses.
    report.is_success().then(|| aligned.filter_map(parse_probe_offset).collect())
}

/// Whether LLVM `version` is known to overlook `gap`.
fn is_unchecked_upstream(condition: &UnprovedCondition, version: u8, is_coroutine: bool) -> bool {
    match condition {
        UnprovedCondition::Cast(_) | UnprovedCondition::MaybePoison(_) => true,
        UnprovedCondition::MaybeFreed(..) if version < 23 || is_coroutine => true,
        UnprovedCondition::MaybeFreed(_, Deallocation::At(inst)) => {
            matches!(inst.opcode(), Opcode::CatchPad | Opcode::CatchRet)
                || ["@llvm.stackrestore", "@setjmp"].iter().any(|name| inst.text().contains(name))
        }
        _ => false,
    }
}

fn compare_file(path: &Path, version: u8, comparison: &mut SpeculationComparison) {
    let text = String::from_utf8_lossy_owned(std::fs::read(path).unwrap());
    let original = open_with_version(&text, version);
    let Some(probed) = insert_probes(&original) else { return };
    let Some(proved) = find_proved_probes(&probed, version) else { return };
    let is_coroutine = text.contains("presplitcoroutine");
    // The probes count towards the limit of LLVM's scan, so irlens must see them too.
    for_each_load(&open_with_version(&probed, version), |_, speculation, load| {
        let offset = parse_probe_offset(&load.get_operand(0).unwrap().to_string()).unwrap();
        // LLVM's report asks at the load itself, and about the address alone.
        let mut verdict =
            speculation.check_speculation_safety_at(load, ProgramPoint::before_inst(load));
        verdict.blockers.retain(|it| {
            matches!(it, SpeculationBlocker::UnknownSize | SpeculationBlocker::TooComplex)
        });
        let by_llvm = proved.contains(&offset);
        let is_explained = verdict.blockers.is_empty()
            && verdict
                .unproved_conditions()
                .all(|(_, condition)| is_unchecked_upstream(condition, version, is_coroutine));
        let mut record_mismatch = |what: &str| {
            let line = original.get_line_number(offset.into());
            comparison.mismatches.push(format!("{}:{line}: {what}", path.display()));
        };
        if by_llvm && !is_explained {
            record_mismatch("only LLVM proves it");
        }
        // The report knows no assumptions and no dominators, which LLVM's passes do.
        let mut facts = verdict.paths.iter().filter_map(|path| path.dereferenceable);
        let needs_context = facts.any(|dereferenceable| {
            matches!(dereferenceable.source, FactSource::Assume(_))
                || matches!(dereferenceable.non_null_proof, NonNullProof::RuledOut(_))
        });
        if (speculation.predict_upstream(load, &verdict) == UpstreamResult::Safe) != by_llvm
            && !needs_context
        {
            record_mismatch(if by_llvm {
                "LLVM is said not to prove it"
            } else {
                "LLVM is said to prove it"
            });
        }
        comparison.loads += 1;
        comparison.proved_by_llvm += usize::from(by_llvm);
        match (by_llvm, verdict.is_speculatable()) {
            (true, true) => {
                comparison.proved_by_both += 1;
                comparison.proved_but_not_movable +=
                    usize::from(!speculation.check_speculation_safety(load).is_speculatable());
            }
            (true, false) => match verdict.unproved_conditions().next() {
                Some((_, UnprovedCondition::Cast(_))) => comparison.blocked_by_a_cast += 1,
                Some((_, UnprovedCondition::MaybeFreed(..))) => {
                    comparison.blocked_by_deallocation += 1
                }
                Some((_, UnprovedCondition::MaybePoison(_))) => comparison.blocked_by_poison += 1,
                _ => {}
            },
            (false, true) => comparison.proved_only_here += 1,
            (false, false) => {}
        }
    });
}

#[test]
fn dereferenceability_matches_llvm_22() {
    compare_corpus("ll", 22);
}

#[test]
fn dereferenceability_matches_llvm_23() {
    compare_corpus("ll23", 23);
}

fn compare_corpus(corpus: &str, version: u8) {
    let case_files = list_files(&get_repository_path("tests/cases/speculation"), &["ll"]);
    let mut comparison = SpeculationComparison::default();
    for path in case_files
        .iter()
        .chain(&sample_valid_files(corpus, get_case_count("SPECULATION_FILES", 300)))
    {
        compare_file(path, version, &mut comparison);
    }
    let mismatches = std::mem::take(&mut comparison.mismatches);
    println!("LLVM {version}: {comparison:#?}");
    assert!(comparison.proved_by_both > 0);
    assert!(mismatches.is_empty(), "{} mismatches:\n{}", mismatches.len(), mismatches.join("\n"));
}
