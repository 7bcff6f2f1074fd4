//! `analyze provenance`, `analyze alias` and `analyze casts`.

use std::{fmt, io};

use irlens_base::{AliasResult, Name};
use irlens_db::{Document, FunctionFilter};
use irlens_llvm::{Captures, Inst, Opcode, Value};
use irlens_memory::{
    alias::{AliasAnalysis, CrossIteration},
    casts::{CastPurpose, classify_cast_purpose},
    out_of_bounds::find_poison_gep,
    provenance::{ProvenanceOrigin, ProvenanceSource},
    psub,
};
use itertools::Itertools;
use serde::Serialize;

use super::{ReportWriter, alias::AliasRecord};
use crate::render::{
    alias_reason::{describe_alias_reason, describe_tag_relation},
    explanation::ExplanationRenderer,
    pointer::{describe_capture, describe_source, format_offset},
};

/// A function's name, which JSON gives without quotes or escapes.
#[derive(Clone, Copy)]
struct FunctionName(Name);

impl Serialize for FunctionName {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.unquoted())
    }
}

impl fmt::Display for FunctionName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

pub(super) fn write_alias_report(
    document: &Document,
    filter: FunctionFilter,
    output: &mut ReportWriter,
) -> io::Result<()> {
    filter.try_for_each(document, |chunk, function| {
        let (aliases, renderer) =
            (function.create_alias_analysis(), ExplanationRenderer { document, function });
        let is_access = |inst: &Inst| matches!(inst.opcode(), Opcode::Load | Opcode::Store);
        let accesses = function.body.insts().filter(is_access).filter_map(|inst| {
            Some((
                document.get_line_number(chunk.start() + inst.range().start()),
                aliases.get_location(inst)?,
            ))
        });
        for [(first_line, first), (second_line, second)] in
            accesses.collect_vec().iter().array_combinations()
        {
            let query = aliases.query_alias(first, second, CrossIteration::No);
            let mut reasons = vec![describe_alias_reason(renderer, &aliases, query.reason)];
            if query.result != AliasResult::No {
                reasons.extend(describe_tag_relation(&aliases, first, second));
            }
            output.write_record(&AliasRecord {
                function: FunctionName(function.global.name),
                lines: [*first_line, *second_line],
                result: query.result.into(),
                reasons,
            })?;
        }
        Ok(())
    })
}

#[derive(Serialize)]
struct PointerRecord {
    function: FunctionName,
    line: u32,
    pointer: String,
    origins: Vec<OriginRecord>,
    /// There may be more origins.
    partial: bool,
    /// An `inbounds` step of the derivation is provably out of bounds.
    poison: bool,
    /// `escapes` and `captures` are set only if the pointer is a local object's base.
    #[serde(skip_serializing_if = "Option::is_none")]
    escapes: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    captures: Vec<String>,
}

#[derive(Serialize)]
struct OriginRecord {
    object: String,
    kind: &'static str,
    description: String,
    size: Option<u64>,
    /// When it is a constant.
    offset: Option<i64>,
    /// When it is known in terms of other values.
    offset_expression: Option<String>,
    through_integer: bool,
    path: Vec<String>,
}

impl fmt::Display for PointerRecord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "@{}, line {}: {}", self.function.0, self.line, self.pointer)?;
        let notes = [
            (self.poison, "is poison"),
            (self.escapes == Some(true), "escapes"),
            (self.escapes == Some(false), "does not escape"),
            (self.partial, "may have more origins"),
        ];
        notes.iter().filter(|note| note.0).try_for_each(|note| write!(f, " {}", note.1))?;
        for OriginRecord { object, description, offset_expression, .. } in &self.origins {
            let offset = offset_expression.as_deref().unwrap_or("unknown");
            write!(f, "\n  {object}, offset {offset}: {description}")?;
        }
        self.captures.iter().try_for_each(|capture| write!(f, "\n  {capture}"))
    }
}

/// One record for each pointer that a function takes or computes.
pub(super) fn write_provenance_report(
    document: &Document,
    filter: FunctionFilter,
    output: &mut ReportWriter,
) -> io::Result<()> {
    output.for_each_function(
        document,
        filter,
        |chunk, renderer @ ExplanationRenderer { document, function }, output| {
            let (aliases, body) = (function.create_alias_analysis(), function.body);
            let parameters = body
                .parameters()
                .iter()
                .map(|parameter| (body.get_value(parameter.value), parameter.range));
            let results = body.insts().map(|inst| (inst.value(), inst.range()));
            parameters.chain(results).filter(|(value, _)| value.ty().is_pointer()).try_for_each(
                |(pointer, range)| {
                    let line = document.get_line_number(chunk.start() + range.start());
                    output.write_record(&create_pointer_record(renderer, &aliases, pointer, line))
                },
            )
        },
    )
}

fn create_pointer_record<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    aliases: &AliasAnalysis<'_, 'a>,
    pointer: Value<'a>,
    line: u32,
) -> PointerRecord {
    let provenance = aliases.get_provenance(pointer);
    let is_local_object = |origin: &ProvenanceOrigin| {
        origin.source.value() == pointer && origin.source.object_kind().is_local()
    };
    let escape =
        provenance.origins.iter().any(is_local_object).then(|| aliases.get_capture_info(pointer));
    let captures = escape.iter().flat_map(|escape| &escape.captures);
    PointerRecord {
        function: FunctionName(renderer.function.global.name),
        line,
        pointer: pointer.to_string(),
        origins: provenance
            .origins
            .iter()
            .map(|origin| create_origin_record(renderer, origin))
            .collect(),
        partial: provenance.is_partial,
        poison: find_poison_gep(renderer.function, pointer).is_some(),
        escapes: escape
            .as_ref()
            .map(|escape| escape.captured_components().intersects(Captures::PROVENANCE)),
        captures: captures.map(|capture| describe_capture(renderer, capture)).collect(),
    }
}

fn create_origin_record<'a>(
    renderer: ExplanationRenderer<'_, 'a>,
    origin: &ProvenanceOrigin<'a>,
) -> OriginRecord {
    let (kind, size) = match origin.source {
        ProvenanceSource::Base(base, object) => {
            (<&str>::from(object), base.get_size(renderer.function))
        }
        ProvenanceSource::Address(_) => ("address", None),
        ProvenanceSource::Integer(_) => ("integer", None),
    };
    let offset = origin.offset.as_ref();
    OriginRecord {
        object: origin.source.value().to_string(),
        kind,
        description: describe_source(renderer, origin.source),
        size,
        offset: offset.and_then(|offset| offset.as_constant()?.try_into().ok()),
        offset_expression: offset.map(format_offset),
        through_integer: origin.through_integer,
        path: origin.path.iter().map(Value::to_string).collect(),
    }
}

#[derive(Default, Serialize)]
struct CastCounts {
    ptrtoint: PurposeCounts,
    inttoptr: PurposeCounts,
    ptrtoaddr: usize,
    psub: usize,
}

#[derive(Default, Serialize)]
struct PurposeCounts {
    total: usize,
    subtraction: usize,
    copy: usize,
    other: usize,
}

impl PurposeCounts {
    fn add(&mut self, purpose: CastPurpose) {
        self.total += 1;
        *match purpose {
            CastPurpose::Subtraction => &mut self.subtraction,
            CastPurpose::Copy => &mut self.copy,
            CastPurpose::Other => &mut self.other,
        } += 1;
    }
}

impl fmt::Display for CastCounts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{:9} {:>8} {:>12} {:>8} {:>8}", "", "total", "subtraction", "copy", "other")?;
        for (name, counts) in [("ptrtoint", &self.ptrtoint), ("inttoptr", &self.inttoptr)] {
            let PurposeCounts { total, subtraction, copy, other } = counts;
            writeln!(f, "{name:9} {total:8} {subtraction:12} {copy:8} {other:8}")?;
        }
        write!(f, "ptrtoaddr {:8}\nllvm.psub {:8}", self.ptrtoaddr, self.psub)
    }
}

/// Writes one record for all the selected functions. Constant expressions are not counted.
pub(super) fn write_cast_report(
    document: &Document,
    filter: FunctionFilter,
    output: &mut ReportWriter,
) -> io::Result<()> {
    let mut counts = CastCounts::default();
    filter.try_for_each(document, |_, function| {
        for inst in function.body.insts() {
            match inst.opcode() {
                Opcode::PtrToInt => counts.ptrtoint.add(classify_cast_purpose(function, inst)),
                Opcode::IntToPtr => counts.inttoptr.add(classify_cast_purpose(function, inst)),
                Opcode::PtrToAddr => counts.ptrtoaddr += 1,
                _ => counts.psub += usize::from(psub::get_operands(inst).is_some()),
            }
        }
        io::Result::Ok(())
    })?;
    output.write_record(&counts)
}
