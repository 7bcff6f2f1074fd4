//! Attachments on functions, variables and ifuncs.

use irlens_base::Diagnostics;
use irlens_llvm::{Global, GlobalKind, Md, Module, Type};
use irlens_target::{VersionSet, layout::DataLayout};

use super::{
    ATTACHMENT,
    operands::{MdOperand, resolve_operands},
    profile, ranges, report_node_error, work_groups,
};
use crate::{
    error::{VerifierResult, bail, check_condition, ensure, resolve_node},
    versioned::VersionedCheck,
};

pub(super) fn check_attachments<'a>(
    module: &Module<'a>,
    global: &'a Global,
    diagnostics: &mut Diagnostics,
) {
    for attachment in global.attachments() {
        let result = check_attachment(module, global, attachment.kind(), attachment.md())
            .only_in(get_versions_with_rules(global, attachment.kind()));
        report_node_error(result, &ATTACHMENT, attachment.range(), attachment.md(), diagnostics);
    }
}

/// The releases that have rules for the attachment `kind` on `global`.
fn get_versions_with_rules(global: &Global, kind: &str) -> VersionSet {
    VersionSet::since(match kind {
        "kcfi_type" => 16,
        "absolute_symbol" | "associated" => 17,
        "prof" | "dbg" if global.kind == GlobalKind::IFunc => 22,
        "implicit.ref" => 22,
        "elf_section_properties" | "reqd_work_group_size" => 23,
        _ => return VersionSet::ALL,
    })
}

fn check_attachment<'a>(
    module: &Module<'a>,
    global: &'a Global,
    kind: &str,
    md: Md<'a>,
) -> VerifierResult {
    let operands = || resolve_operands(module, resolve_node(module, md)?);
    let is_first = || global.get_attachment(kind).is_some_and(|first| first.range() == md.range());
    match (kind, global.kind) {
        ("prof" | "dbg", GlobalKind::IFunc) => {
            bail!("ifunc `@{}` cannot have a `!{kind}` attachment", global.name)
        }
        ("prof" | "kcfi_type", GlobalKind::Function) if global.is_definition() && !is_first() => {
            bail!(
                "function `@{}` has multiple `!{kind}` attachments: expected at most one",
                global.name
            )
        }
        ("prof", GlobalKind::Function) => {
            ensure!(
                global.is_definition(),
                "`@{}` is a declaration, but `!prof` requires a definition",
                global.name
            );
            profile::check_function(&operands()?)
        }
        ("kcfi_type", GlobalKind::Function) => {
            ensure!(
                matches!(operands()?[..], [MdOperand::Int(hash)] if hash.ty() == Type::I32),
                "invalid `!kcfi_type` on `@{}`: expected one `i32`",
                global.name
            );
            Ok(())
        }
        ("absolute_symbol", _) if is_first() => {
            let bounds = operands()?;
            let check = |layout: &DataLayout| {
                ranges::check_ranges(
                    kind,
                    &bounds,
                    Type::new_int(layout.get_pointer_bits(global.address_space)),
                )
            };
            if module.is_true_for_any_layout(|layout| check(layout).is_ok()) {
                Ok(())
            } else {
                check(module.layout())
            }
        }
        ("associated", _) if is_first() => check_reference(global, kind, &operands()?),
        ("elf_section_properties", _) if is_first() => check_condition!(
            matches!(operands()?[..], [MdOperand::Int(_), MdOperand::Int(_)]),
            "invalid `!{kind}` on `@{}`: expected two integers, the section type and the entry size",
            global.name
        ),
        ("reqd_work_group_size", GlobalKind::Function) if is_first() => {
            work_groups::check_required_size(module, global, &operands()?)
        }
        ("implicit.ref", _) => {
            ensure!(
                global.is_definition(),
                "`@{}` is a declaration, but `!implicit.ref` requires a definition",
                global.name
            );
            check_reference(global, kind, &operands()?)
        }
        _ => Ok(()),
    }
}

fn check_reference(global: &Global, kind: &str, operands: &[MdOperand]) -> VerifierResult {
    let target = match operands {
        [MdOperand::Value(target)] if target.ty().is_pointer() => target.strip_pointer_casts(),
        _ => bail!(
            "invalid `!{kind}` on `@{}`: expected one pointer, as in `!{{ptr @other}}`",
            global.name
        ),
    };
    ensure!(
        target.as_global() != Some(global.name),
        "`!{kind}` on `@{}` refers to itself: expected another global",
        global.name
    );
    Ok(())
}
