//! Completes the keywords that the parser accepts at the cursor.

use irlens_syntax::{
    VersionSet, ll,
    ll::{
        AtomicOrdering, AttrKind, CallingConv, DwarfClass, FieldShape, Flag, FloatKind, Keyword,
        Linkage, MdField, MdKind, Opcode, Predicate, RmwOp, SyntaxKind as K, Visibility,
    },
};
use itertools::Itertools;

use super::context::{CompletionContext, ProbeResult, SyntacticRole};
use crate::{
    completion::{Completion, CompletionKind as Kind, Completions},
    reference::llvm::{ReferenceEntry, find_token_entry, iter_section},
};

const INTEGER_TYPES: [&str; 6] = ["i1", "i8", "i16", "i32", "i64", "i128"];

pub(super) fn complete_keywords(context: &CompletionContext, list: &mut Completions) {
    if let Some(items) =
        complete_contextual_keywords(context).or_else(|| complete_metadata_fields(context))
    {
        return list.items.extend(items);
    }
    let predicates = Predicate::iter().map(Predicate::name);
    let keywords = (predicates.chain(RmwOp::iter().map(RmwOp::name)))
        .chain(Opcode::iter().map(Opcode::name))
        .chain(INTEGER_TYPES)
        .chain(FloatKind::iter().map(FloatKind::name))
        .chain(Flag::iter().map(Flag::name))
        .chain(Keyword::iter().map(Keyword::name))
        .chain(["align"]);
    let mut accepted = Vec::new();
    accepted.extend(keywords.unique().filter_map(|word| Some((word, context.probe_word(word)?))));
    accepted.retain(|(_, probe)| {
        is_applicable(probe) && context.is_available(get_versions(probe.kind))
    });
    accepted.sort_by_key(|(_, probe)| probe.parent == K::ConstExpr);
    let mut items = accepted
        .iter()
        .map(|(word, probe)| create_keyword_item(context, probe.kind, word))
        .collect_vec();
    // All members of a family are valid in the same positions, so only the first is probed.
    let families: [Vec<&str>; 4] = [
        AtomicOrdering::iter().map(AtomicOrdering::name).collect(),
        Linkage::iter().map(Linkage::name).collect(),
        Visibility::iter().map(Visibility::name).collect(),
        CallingConv::iter()
            .filter(|convention| context.is_available(convention.versions()))
            .filter_map(CallingConv::name)
            .collect(),
    ];
    items.extend(complete_attributes(context));
    for family in families {
        let Some(ProbeResult { kind, .. }) = context.probe_word(family[0]) else { continue };
        items.extend(family.into_iter().map(|word| create_keyword_item(context, kind, word)));
    }
    list.items.extend(items.into_iter().unique_by(|item| item.label.clone()));
}

fn get_versions(kind: K) -> VersionSet {
    match kind {
        K::Kw(word) => word.versions(),
        K::Op(opcode) => opcode.versions(),
        K::Flag(flag) => flag.versions(),
        K::RmwOp(operation) => operation.versions(),
        _ => VersionSet::ALL,
    }
}

/// Excludes keywords that parse here, but that the verifier rejects or that are implausible.
fn is_applicable(probe: &ProbeResult) -> bool {
    let ty = match &probe.role {
        SyntacticRole::Successor | SyntacticRole::Predecessor | SyntacticRole::Attribute(_) => {
            return false;
        }
        SyntacticRole::Callee(_) => return probe.kind == K::Kw(Keyword::Asm),
        SyntacticRole::Value(Some(ty)) | SyntacticRole::Incoming(ty) => ty.as_str(),
        _ => return is_applicable_in_statement(probe),
    };
    match probe.kind {
        K::Kw(Keyword::Undef | Keyword::Poison | Keyword::ZeroInitializer) => true,
        K::Kw(Keyword::True | Keyword::False) => ty == "i1",
        K::Kw(Keyword::None) => ty == "token",
        K::Kw(Keyword::Splat) => ty.starts_with('<'),
        K::Op(Opcode::PtrToInt) => ty.starts_with('i'),
        K::Op(Opcode::GetElementPtr | Opcode::IntToPtr | Opcode::AddrSpaceCast)
        | K::Kw(Keyword::Null | Keyword::BlockAddress | Keyword::PtrAuth) => is_pointer(ty),
        _ => false,
    }
}

fn is_applicable_in_statement(probe: &ProbeResult) -> bool {
    match probe.kind {
        K::Op(opcode) if probe.parent == K::Inst && !probe.starts_statement => {
            let has_no_result = matches!(opcode, Opcode::Store | Opcode::Fence);
            let may_have_result = opcode.is_call() || opcode == Opcode::CatchSwitch;
            may_have_result || !(has_no_result || opcode.is_terminator())
        }
        _ => true,
    }
}

pub(super) fn is_pointer(ty: &str) -> bool {
    ty.starts_with("ptr") || ty.ends_with('*')
}

fn create_keyword_item(context: &CompletionContext, kind: K, word: &str) -> Completion {
    let (item_kind, detail) = match kind {
        K::Op(_) => (Kind::Instruction, "instruction"),
        K::Attr(_) => (Kind::Attribute, "attribute"),
        _ if kind.is_type() => (Kind::Type, "type"),
        _ if kind.is_value() => (Kind::Constant, "constant"),
        _ => (Kind::Keyword, "keyword"),
    };
    let Some(entry) = find_token_entry(kind, word) else {
        return Completion::new(word, item_kind, detail);
    };
    let mut item = create_reference_item(entry, item_kind);
    // A constant expression is not written like its instruction, nor is a line written twice.
    let is_expression =
        || context.probe_word(word).is_some_and(|probe| probe.parent == K::ConstExpr);
    let is_rewritten = context.rest_of_line().trim_start().starts_with(|c| !";,)}".contains(c));
    if matches!(kind, K::Op(_)) && (is_rewritten || is_expression()) {
        item.snippet = None;
    }
    item
}

fn create_reference_item(entry: &ReferenceEntry, kind: Kind) -> Completion {
    Completion {
        documentation: Some(entry.render_documentation()),
        snippet: entry.build_snippet(),
        ..Completion::new(entry.keyword, kind, entry.section)
    }
}

/// Returns the attributes that are valid at the cursor.
fn complete_attributes(context: &CompletionContext) -> Vec<Completion> {
    let Some(ProbeResult { role: SyntacticRole::Attribute(position), .. }) =
        context.probe_word("nounwind")
    else {
        return Vec::new();
    };
    let in_group =
        context.tokens.first().is_some_and(|token| token.kind == K::Kw(Keyword::Attributes));
    let current =
        AttrKind::iter().filter(|kind| !kind.is_legacy() && context.is_available(kind.versions()));
    let items = current.filter(|kind| kind.is_allowed_at(position)).map(|kind| {
        let mut item = create_keyword_item(context, K::Attr(kind), kind.name());
        if in_group && kind.args() == ll::AttrArgs::StackAlign {
            item.snippet = Some("alignstack=${1:bytes}".into());
        }
        item
    });
    items.collect()
}

/// Completes the identifiers that lowering interprets: attribute arguments, comdat selection kinds,
/// and the named constants of metadata.
fn complete_contextual_keywords(context: &CompletionContext) -> Option<Vec<Completion>> {
    let section = |name: &str| {
        iter_section(name).map(|entry| create_reference_item(entry, Kind::Constant)).collect()
    };
    let closed_set = ["sync", "any"].into_iter().filter_map(|word| context.probe_word(word));
    let probe = closed_set.into_iter().find(|probe| probe.kind == K::Word)?;
    let class = match (probe.parent, probe.role) {
        (K::Attribute, _) => return Some(section(&probe.parent_keyword)),
        (K::ComdatDef, _) => return Some(section("comdat")),
        (_, SyntacticRole::MetadataNode(kind, Some(field))) => match kind
            .find_field_spec(field)?
            .shape
        {
            FieldShape::Constant(class) | FieldShape::Flags(class) => class,
            FieldShape::Bool => return Some(create_constant_items(["true", "false"], "Boolean")),
            FieldShape::Node => return Some(create_constant_items(["null"], "no node")),
            _ => return Some(Vec::new()),
        },
        (_, SyntacticRole::MetadataNode(_, None)) => {
            DwarfClass::find_by_constant_name("DW_OP_deref")?.0
        }
        _ => return None,
    };
    Some(create_constant_items(
        class.constants().iter().map(|&(name, _)| name),
        class.description(),
    ))
}

fn create_constant_items<'a>(
    names: impl IntoIterator<Item = &'a str>,
    detail: &str,
) -> Vec<Completion> {
    names.into_iter().map(|name| Completion::new(name, Kind::Constant, detail)).collect()
}

/// Returns the unwritten fields of a specialized metadata node, required fields first.
fn complete_metadata_fields(context: &CompletionContext) -> Option<Vec<Completion>> {
    let SyntacticRole::MetadataNode(kind, Some(_)) = context.probe_word("line:")?.role else {
        return None;
    };
    let labels = |text| ll::lex(text).map(move |token| &text[token.range()]);
    let written = labels(context.statement_prefix).chain(labels(context.rest_of_line()));
    let written = written
        .filter_map(|label: &str| MdField::from_name(label.strip_suffix(':')?))
        .collect_vec();
    let missing = kind
        .fields()
        .iter()
        .filter(|spec| !written.contains(&spec.field) && context.is_available(spec.versions));
    let items = missing.sorted_by_key(|spec| !spec.is_required).map(|spec| Completion {
        snippet: Some(format!("{}: $0", spec.field)),
        ..Completion::new(
            format!("{}:", spec.field),
            Kind::Field,
            if spec.is_required { "required" } else { "optional" },
        )
    });
    Some(items.collect())
}

/// Completes attachment kinds, and specialized metadata nodes with their required fields.
pub(super) fn complete_metadata_keywords(context: &CompletionContext, list: &mut Completions) {
    if context.probe_word("!dbg").is_some_and(|probe| probe.parent == K::Attachment) {
        list.items.extend(
            iter_section("attachment").map(|entry| create_reference_item(entry, Kind::Metadata)),
        );
    }
    if context.probe_word("!DILocation").is_none_or(|probe| !matches!(probe.kind, K::Md(_))) {
        return;
    }
    list.items.extend(iter_section("metadata node").filter_map(|entry| {
        let required =
            MdKind::from_name(&entry.keyword[1..])?.fields().iter().filter(|spec| spec.is_required);
        let fields =
            required.zip(1..).map(|(spec, stop)| format!("{}: ${stop}", spec.field)).join(", ");
        let snippet = format!("{}({fields}$0)", entry.keyword);
        let snippet = (!context.rest_of_line().starts_with('(')).then_some(snippet);
        Some(Completion { snippet, ..create_reference_item(entry, Kind::Metadata) })
    }));
}
