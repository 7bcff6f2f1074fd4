//! Functions, variables, aliases and ifuncs.

use irlens_base::{Name, SYNTAX, TextRange};
use irlens_syntax::ll::{AttrKind, Cursor, Keyword, SyntaxKind as S};
use irlens_target::VersionSet;
use smallvec::SmallVec;

use super::{
    Lowerer, attributes, blocks, find_string_child, get_first_token, get_pool_range_from,
    iter_children_of_kind, literals,
    locals::{self, MissingDefinitions},
    metadata,
    types::{self, TypePosition},
    use_lists,
    values::{self, OperandContext},
};
use crate::{
    Align, AttributeIndex, Body, Global, GlobalFlags, GlobalKind, Linkage, Operand, Parameter,
    PoolRange, Type, ValueKind, Visibility,
};

/// Lowers a `Function`, `GlobalVar`, `Alias`, `IFunc` or `Fragment`.
pub(super) fn lower_global<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, kind: GlobalKind) -> Global {
    let mut global = create_empty_global(node, kind);
    let code = if kind == GlobalKind::Fragment { Some(node) } else { node.find_child(S::Body) };
    let header = || node.children().take_while(|child| child.kind() != S::Body);
    let error_count = cx.error_count;
    cx.locals.enter_function(node.range());
    if kind == GlobalKind::Fragment {
        check_fragment(cx, node);
    } else {
        if code.is_some() {
            global.header_range =
                header().fold(global.type_range, |range, child| range.cover(child.range()));
        }
        let has_parse_error = !cx.syntax_errors.is_empty()
            && header().any(|child| child.kind() == S::Error || cx.has_parse_error(child));
        if has_parse_error {
            recover_header(cx, header(), &mut global);
        } else {
            lower_header(cx, header(), &mut global);
        }
        global.flags.set(GlobalFlags::BROKEN, has_parse_error || cx.error_count != error_count);
    }
    cx.body().owner_attributes = get_pool_range_from(0, &cx.body().attributes);
    global.attachments = get_pool_range_from(0, &cx.body().attachments);

    if let Some(code) = code {
        let directives =
            blocks::lower_blocks(cx, code, global.signature().map(|signature| signature.variadic));
        use_lists::check_function_directives(cx, code, directives);
        let has_error = cx.has_syntax_error(code.range()) || cx.has_parse_error(code);
        global.flags.set(GlobalFlags::BROKEN_CODE, has_error);
    }
    if locals::finish_function(cx) {
        global.flags |= GlobalFlags::BROKEN_CODE;
    }
    global.body = cx.arenas.take_body();
    global
}

fn create_empty_global(node: Cursor, kind: GlobalKind) -> Global {
    let start = TextRange::empty(node.range().start());
    // After an error in a function's result type, its name is among the skipped tokens.
    let token = node
        .find_child(S::GlobalName)
        .or_else(|| node.find_child(S::Error)?.find_child(S::GlobalName));
    Global {
        name: Name::from_token(token.map_or("", Cursor::text)),
        kind,
        flags: GlobalFlags::empty(),
        value_type: Type::UNKNOWN,
        address_space: 0,
        linkage: Linkage::External,
        visibility: Visibility::Default,
        calling_convention: 0,
        align: None,
        section: None,
        gc: None,
        comdat: None,
        initializer: None,
        personality: None,
        prefix: None,
        prologue: None,
        attachments: PoolRange::default(),
        body: Body::default(),
        range: node.range(),
        name_range: token.map_or(start, Cursor::range),
        type_range: start,
        header_range: if kind == GlobalKind::Fragment { start } else { node.range() },
    }
}

fn check_fragment(cx: &mut Lowerer, node: Cursor) {
    cx.locals.record_missing_definitions(MissingDefinitions::All);
    if !cx.env.env.is_incomplete && !cx.has_parse_error(node) {
        let first = node.descendants().find(|descendant| descendant.is_token()).unwrap_or(node);
        cx.report_error(
            &SYNTAX,
            first.range(),
            "this code is outside any function; is a `define` missing?",
        );
    }
}

fn lower_header<'a>(
    cx: &mut Lowerer<'a>,
    children: impl Iterator<Item = Cursor<'a>>,
    global: &mut Global,
) {
    let mut attribute_index = AttributeIndex::Function;
    if global.is_function() {
        (attribute_index, global.address_space) =
            (AttributeIndex::Return, cx.env.env.layout.program_space());
    }
    for child in children {
        match child.kind() {
            S::Linkage(linkage) => global.linkage = linkage,
            S::Visibility(visibility) => global.visibility = visibility,
            S::ThreadLocal => global.flags |= GlobalFlags::THREAD_LOCAL,
            S::CallConv => {
                global.calling_convention = literals::parse_calling_convention(cx, child)
            }
            S::AddrSpace => {
                global.address_space = literals::parse_address_space(cx, child).unwrap_or(0)
            }
            S::Align => global.align = literals::parse_alignment(cx, child),
            S::Section => global.section = find_string_child(child),
            S::Gc => global.gc = find_string_child(child),
            S::CodeModel => check_code_model(cx, child),
            S::ComdatRef => global.comdat = lower_comdat_reference(cx, child, global.name),
            S::Prefix => global.prefix = lower_clause_constant(cx, child),
            S::Prologue => global.prologue = lower_clause_constant(cx, child),
            S::Personality => global.personality = lower_clause_constant(cx, child),
            S::Attachment => metadata::lower_attachment(cx, child),
            S::AttrList => attributes::lower_list(cx, child, attribute_index),
            S::ParamList => {
                global.value_type = lower_parameters(cx, child, global.value_type);
                attribute_index = AttributeIndex::Function;
            }
            S::Operand => lower_initializer(cx, child, global),
            kind if kind.is_type() => {
                let position = match global.kind {
                    GlobalKind::Function => TypePosition::Result,
                    GlobalKind::Variable => TypePosition::Variable,
                    _ => TypePosition::Value,
                };
                global.value_type = types::lower_at_position(cx, child, position);
                global.type_range = child.range();
            }
            S::PrefAlign => {
                cx.require_keyword(get_first_token(child));
                literals::parse_alignment(cx, child);
            }
            S::Attr(AttrKind::SanitizeMemTag) => cx.require_word(child, VersionSet::since(15)),
            S::Kw(word) => {
                cx.require_keyword(child);
                global.flags |= get_keyword_flag(word);
            }
            _ => {}
        }
    }
    if global.is_function() {
        extract_alignment(cx, global);
    }
}

fn get_keyword_flag(word: Keyword) -> GlobalFlags {
    match word {
        Keyword::Define => GlobalFlags::DEFINITION,
        Keyword::Constant => GlobalFlags::CONSTANT,
        Keyword::DsoLocal => GlobalFlags::DSO_LOCAL,
        Keyword::DllImport => GlobalFlags::DLL_IMPORT,
        Keyword::DllExport => GlobalFlags::DLL_EXPORT,
        Keyword::UnnamedAddr => GlobalFlags::UNNAMED_ADDR,
        Keyword::LocalUnnamedAddr => GlobalFlags::LOCAL_UNNAMED_ADDR,
        Keyword::ExternallyInitialized => GlobalFlags::EXTERNALLY_INITIALIZED,
        _ => GlobalFlags::empty(),
    }
}

/// A function's `align` is parsed among its attributes, but is not an attribute.
fn extract_alignment(cx: &mut Lowerer, global: &mut Global) {
    cx.body().attributes.retain(|attribute| {
        let is_function_alignment = attribute.index == AttributeIndex::Function
            && attribute.kind() == Some(AttrKind::Alignment);
        if is_function_alignment {
            global.align = attribute.as_int().map(|bytes| Align { log2: bytes.ilog2() as u8 });
        }
        !is_function_alignment
    });
}

fn lower_clause_constant<'a>(cx: &mut Lowerer<'a>, clause: Cursor<'a>) -> Option<Operand> {
    Some(lower_constant(cx, clause.find_child(S::Operand)?, Type::UNKNOWN))
}

fn lower_constant<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, implied: Type) -> Operand {
    let (operand, _) = values::lower_operand(cx, node, implied, OperandContext::Constant);
    cx.pending_operands.push(operand);
    cx.finish_operands(cx.pending_operands.len() - 1);
    operand
}

fn lower_initializer<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, global: &mut Global) {
    let is_variable = global.kind == GlobalKind::Variable;
    cx.arenas.is_in_initializer = true;
    let operand =
        lower_constant(cx, node, if is_variable { global.value_type } else { Type::UNKNOWN });
    cx.arenas.is_in_initializer = false;
    global.initializer = Some(operand);
    global.flags |= GlobalFlags::DEFINITION;
    if !is_variable {
        global.address_space = cx.body().get_value(operand.value).ty().address_space().unwrap_or(0);
    }
}

fn lower_comdat_reference(
    cx: &mut Lowerer,
    node: Cursor,
    global_name: Name,
) -> Option<(Name, TextRange)> {
    match node.find_child(S::ComdatName) {
        Some(token) => Some((Name::from_token(token.text()), token.range())),
        None if global_name.number().is_some() => {
            cx.report_error(
                &SYNTAX,
                node.range(),
                "a numbered global must name its comdat: `comdat($name)`",
            );
            None
        }
        None => Some((global_name, node.range())),
    }
}

fn check_code_model(cx: &mut Lowerer, node: Cursor) {
    cx.require_keyword(get_first_token(node));
    let models = ["tiny", "small", "kernel", "medium", "large"];
    if find_string_child(node).is_some_and(|model| !models.contains(&model.as_str())) {
        let message = format!("the code model must be one of \"{}\"", models.join("\", \""));
        cx.report_error(&SYNTAX, node.range(), message);
    }
}

/// Defines the parameters, and returns the function type.
fn lower_parameters<'a>(cx: &mut Lowerer<'a>, list: Cursor<'a>, result: Type) -> Type {
    let mut signature = SmallVec::<Type, 8>::from(&[result]);
    for node in iter_children_of_kind(list, S::Param) {
        let Some(type_node) = node.children().next() else { continue };
        let ty = types::lower_at_position(cx, type_node, TypePosition::Parameter);
        types::require_body(cx, ty, type_node.range());
        if let Some(list) = node.find_child(S::AttrList) {
            attributes::lower_list(cx, list, AttributeIndex::Parameter(signature.len() as u32 - 1));
        }
        add_parameter(cx, node, type_node.range(), ty);
        signature.push(ty);
    }
    types::intern_signature(cx, &signature, list.find_child(S::Ellipsis).is_some())
}

fn add_parameter<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>, type_range: TextRange, ty: Type) {
    let kind = ValueKind::Argument(cx.body().parameters.len() as u32);
    let data = cx.body().pack_value(ty, kind);
    let (value, name) = locals::define_local(cx, node.find_child(S::LocalName), data);
    cx.body().parameters.push(Parameter { value, name, type_range, range: node.range() });
}

/// Recovers the keywords and the parameters of a header that has a parse error.
#[cold]
fn recover_header<'a>(
    cx: &mut Lowerer<'a>,
    children: impl Iterator<Item = Cursor<'a>>,
    global: &mut Global,
) {
    cx.locals.record_missing_definitions(MissingDefinitions::All);
    for child in children {
        match child.kind() {
            S::Kw(word) => global.flags |= get_keyword_flag(word),
            S::ParamList => {
                iter_children_of_kind(child, S::Param).for_each(|node| recover_parameter(cx, node));
            }
            S::Param if child.find_child(S::LocalName).is_some() => recover_parameter(cx, child),
            _ => {}
        }
    }
}

/// A parameter whose name was parsed is complete, so it keeps its type and attributes.
fn recover_parameter<'a>(cx: &mut Lowerer<'a>, node: Cursor<'a>) {
    let (Some(type_node), Some(_)) = (node.children().next(), node.find_child(S::LocalName)) else {
        return add_parameter(cx, node, node.range(), Type::UNKNOWN);
    };
    // The header already has its error.
    let diagnostic_count = cx.diagnostics.0.len();
    let ty = types::lower_at_position(cx, type_node, TypePosition::Parameter);
    if let Some(list) = node.find_child(S::AttrList) {
        let attribute_index = AttributeIndex::Parameter(cx.body().parameters.len() as u32);
        attributes::lower_list(cx, list, attribute_index);
    }
    add_parameter(cx, node, type_node.range(), ty);
    cx.diagnostics.0.truncate(diagnostic_count);
}
