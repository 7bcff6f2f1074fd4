//! `analyze speculation`: the verdict on every load.

use std::{fmt, io};

use irlens_db::{Document, FunctionFilter};
use irlens_llvm::Opcode;
use serde::Serialize;

use super::ReportWriter;
use crate::render::explanation::ExplanationRenderer;

#[derive(Serialize)]
struct SpeculationRecord<'a> {
    function: &'a str,
    line: u32,
    speculatable: bool,
    /// The proof, or every missing fact.
    reasons: Vec<String>,
    /// Whether the predicted LLVM release finds the load safe at the same point, given its address.
    llvm: bool,
    /// The function's name as the file spells it.
    #[serde(skip)]
    spelling: &'a str,
}

impl fmt::Display for SpeculationRecord<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let not = if self.speculatable { "" } else { "not " };
        write!(f, "@{}, line {}: {not}speculatable", self.spelling, self.line)?;
        self.reasons.iter().try_for_each(|reason| write!(f, "\n  {reason}"))
    }
}

pub(super) fn write_speculation_report(
    document: &Document,
    filter: FunctionFilter,
    output: &mut ReportWriter,
) -> io::Result<()> {
    output.for_each_function(
        document,
        filter,
        |chunk, renderer @ ExplanationRenderer { document, function }, output| {
            let speculation = function.create_speculation_analysis();
            let name = function.global.name;
            for load in function.body.insts().filter(|inst| inst.opcode() == Opcode::Load) {
                let verdict = speculation.check_speculation_safety(load);
                let speculatable = verdict.is_speculatable();
                let reasons = match speculatable {
                    true => [
                        renderer.describe_proof(load, &verdict),
                        renderer.describe_required_changes(&verdict),
                    ]
                    .concat(),
                    false => renderer
                        .describe_unproved(load, &verdict)
                        .into_iter()
                        .map(|missing| missing.text)
                        .collect(),
                };
                output.write_record(&SpeculationRecord {
                    function: &name.unquoted(),
                    line: document.get_line_number(chunk.start() + load.range().start()),
                    speculatable,
                    reasons,
                    llvm: speculation.predict_upstream(load, &verdict).is_safe(),
                    spelling: &name,
                })?;
            }
            Ok(())
        },
    )
}
