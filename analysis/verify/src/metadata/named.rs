//! Module flags, and the other named metadata that LLVM reads.

use std::borrow::Cow;

use irlens_base::{Diagnostics, Name, Symbol};
use irlens_llvm::{Items, Md, MdNode, Module, Type};
use irlens_target::VersionSet;
use rustc_hash::FxHashMap;

use super::{
    NAMED_METADATA,
    operands::{MdOperand, NodeName, may_be_same, resolve_operands},
    report_node_error, tbaa,
};
use crate::{
    error::{VerifierError, VerifierResult, bail, check_condition, ensure, resolve_node},
    versioned::VersionedCheck,
};

const MODULE_FLAGS_NAME: &str = "llvm.module.flags";

// The merge behaviors of `Module::ModFlagBehavior`.
const ERROR: u64 = 1;
const REQUIRE: u64 = 3;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

/// Each of these flags requires the other.
const PAUTH_ABI_FLAGS: [&str; 2] =
    ["aarch64-elf-pauthabi-platform", "aarch64-elf-pauthabi-version"];

const PTRAUTH_INIT_FINI_FLAG: &str = "ptrauth-init-fini";
const PTRAUTH_ADDRESS_DISCRIMINATION_FLAG: &str = "ptrauth-init-fini-address-discrimination";

/// The value of the first module flag with this name.
fn find_flag_value<'a>(module: &Module<'a>, name: &str) -> Option<Md<'a>> {
    let mut flags =
        module.iter_named_metadata(MODULE_FLAGS_NAME).filter_map(|md| module.get_node(md));
    flags
        .find(|flag| {
            flag.get_operand(1).and_then(Md::as_str).is_some_and(|flag_name| flag_name == name)
        })?
        .get_operand(2)
}

pub(crate) fn requires_logical_pointers(module: &Module) -> bool {
    find_flag_value(module, "require-logical-pointer")
        .and_then(Md::as_uint)
        .is_some_and(|value| value != 0)
}

/// Whether a module flag says how constructors and destructors are signed.
pub(crate) fn has_constructor_signing_flag(module: &Module) -> bool {
    find_flag_value(module, PTRAUTH_INIT_FINI_FLAG).is_some()
}

pub(super) fn check_named_metadata<'a>(
    module: &Module<'a>,
    items: &'a Items,
    diagnostics: &mut Diagnostics,
) {
    for named in &items.named_metadata {
        let name = &*named.name.text();
        let flags = if name == MODULE_FLAGS_NAME {
            ModuleFlags::from_module(module)
        } else {
            ModuleFlags::default()
        };
        for md in named.iter_operands(items) {
            let result = match name {
                MODULE_FLAGS_NAME => flags.check_flag(module, md),
                "llvm.ident" | "llvm.commandline" => check_string_entry(module, name, md),
                "llvm.errno.tbaa" => {
                    resolve_node(module, md).and_then(|tag| tbaa::check_tag(module, tag)).since(22)
                }
                _ => break,
            };
            report_node_error(result, &NAMED_METADATA, md.range(), md, diagnostics);
        }
        if name == "llvm.errno.tbaa" && module.iter_named_metadata(name).next().is_none() {
            diagnostics
                .report(
                    &NAMED_METADATA,
                    named.name_range,
                    "`!llvm.errno.tbaa` is empty: expected at least one TBAA tag",
                )
                .restrict_to_versions(VersionSet::since(22));
        }
    }
}

fn check_string_entry<'a>(module: &Module<'a>, list: &str, md: Md<'a>) -> VerifierResult {
    ensure!(
        matches!(resolve_operands(module, resolve_node(module, md)?)?[..], [MdOperand::String(_)]),
        "invalid `!{list}` entry `{}`: expected a node with exactly one string",
        md.text()
    );
    Ok(())
}

struct ModuleFlag<'a> {
    behavior: u64,
    name: Cow<'a, str>,
    value: MdOperand<'a>,
}

impl<'a> ModuleFlag<'a> {
    fn from_md(module: &Module<'a>, md: Md<'a>) -> VerifierResult<Self> {
        let mut operands = resolve_operands(module, resolve_node(module, md)?)?.into_iter();
        let (Some(behavior), Some(name), Some(value), None) =
            (operands.next(), operands.next(), operands.next(), operands.next())
        else {
            bail!(
                "invalid module flag `{}`: expected three operands, `!{{behavior, name, value}}`",
                md.text()
            )
        };
        let behavior = if let MdOperand::Int(number) = behavior { number.as_uint() } else { None };
        let Some(behavior @ 1..=MIN) = upgrade_behavior(behavior, &name, &value) else {
            bail!(
                "invalid behavior operand in module flag `{}`: expected an integer from 1 to {MIN}",
                md.text()
            )
        };
        let MdOperand::String(name) = name else {
            bail!("invalid name operand in module flag `{}`: expected a metadata string", md.text())
        };
        Ok(ModuleFlag { behavior, name, value })
    }
}

/// Returns the behavior of the flag `name` after LLVM's `UpgradeModuleFlags`.
fn upgrade_behavior(behavior: Option<u64>, name: &MdOperand, value: &MdOperand) -> Option<u64> {
    let MdOperand::String(name) = name else { return behavior };
    match (&**name, behavior, value) {
        ("Objective-C Garbage Collection", _, MdOperand::Int(value)) if value.ty() != Type::I8 => {
            Some(ERROR)
        }
        ("PIC Level", Some(ERROR | MAX), _) | ("branch-target-enforcement", Some(ERROR), _) => {
            Some(MIN)
        }
        ("PIE Level", Some(ERROR), _) => Some(MAX),
        (name, Some(ERROR), _) if name.starts_with("sign-return-address") => Some(MIN),
        _ => behavior,
    }
}

/// The first module flag of each name, with its list entry. `require` flags are excluded.
#[derive(Default)]
struct ModuleFlags<'a> {
    by_name: FxHashMap<Cow<'a, str>, (Md<'a>, MdOperand<'a>)>,
    /// Whether a flag is malformed, so that a missing name proves nothing.
    is_incomplete: bool,
}

impl<'a> ModuleFlags<'a> {
    fn from_module(module: &Module<'a>) -> Self {
        let mut flags = ModuleFlags::default();
        for md in module.iter_named_metadata(MODULE_FLAGS_NAME) {
            match ModuleFlag::from_md(module, md) {
                Ok(flag) if flag.behavior == REQUIRE => {}
                Ok(flag) => _ = flags.by_name.entry(flag.name).or_insert((md, flag.value)),
                Err(_) => flags.is_incomplete = true,
            }
        }
        flags
    }

    fn get_value(&self, name: &str) -> VerifierResult<Option<&MdOperand<'a>>> {
        match self.by_name.get(name) {
            None if self.is_incomplete => Err(VerifierError::already_reported()),
            entry => Ok(entry.map(|(_, value)| value)),
        }
    }

    fn check_flag(&self, module: &Module<'a>, md: Md<'a>) -> VerifierResult {
        let ModuleFlag { behavior, name, value } = ModuleFlag::from_md(module, md)?;
        match behavior {
            REQUIRE => return self.check_requirement(module, &value),
            APPEND | APPEND_UNIQUE => ensure!(
                value.as_node().is_some(),
                "invalid value for the `append` module flag `{name}`: expected a metadata node"
            ),
            MAX => {
                ensure!(
                    value.is_int(),
                    "invalid value for the `max` module flag `{name}`: expected an integer"
                )
            }
            MIN => ensure!(
                matches!(value, MdOperand::Int(minimum) if minimum.as_int().is_none_or(|minimum| minimum >= 0)),
                "invalid value for the `min` module flag `{name}`: expected a non-negative integer"
            ),
            _ => {}
        }
        let is_first =
            |(first, _): &(Md, _)| std::ptr::eq(first.body, md.body) && first.range() == md.range();
        ensure!(
            self.by_name.get(&name).is_none_or(is_first),
            "duplicate module flag `{name}`: names must be unique, except in `require` flags"
        );
        self.check_known_flag(module, &name, &value)?;
        self.check_enumerated_flag(behavior, &name, &value).since(23)
    }

    /// The flags whose values are small integers.
    fn check_enumerated_flag(
        &self,
        behavior: u64,
        name: &str,
        value: &MdOperand<'a>,
    ) -> VerifierResult {
        let max_value = match name {
            PTRAUTH_INIT_FINI_FLAG | PTRAUTH_ADDRESS_DISCRIMINATION_FLAG => 1,
            "amdgpu.buffer.oob.mode" | "amdgpu.tbuffer.oob.mode" => {
                ensure!(
                    behavior == MAX,
                    "module flag `{name}` has behavior {behavior}: expected {MAX} (`max`)"
                );
                2
            }
            _ => return Ok(()),
        };
        ensure!(
            value.as_uint().is_some_and(|value| value <= max_value),
            "invalid value for the module flag `{name}`: expected an integer from 0 to {max_value}"
        );
        check_condition!(
            name != PTRAUTH_ADDRESS_DISCRIMINATION_FLAG
                || value.as_uint() == Some(0)
                || self
                    .get_value(PTRAUTH_INIT_FINI_FLAG)?
                    .is_some_and(|flag_value| flag_value.as_uint() != Some(0)),
            "module flag `{name}` requires the flag `{PTRAUTH_INIT_FINI_FLAG}` with the value 1"
        )
    }

    fn check_requirement(&self, module: &Module<'a>, value: &MdOperand<'a>) -> VerifierResult {
        let pair = value.as_node().map(|pair| resolve_operands(module, pair)).transpose()?;
        let Some([MdOperand::String(name), expected]) = pair.as_deref() else {
            bail!(
                "invalid value for a `require` module flag: expected `!{{flag name, required value}}`"
            )
        };
        let Some(actual) = self.get_value(name)? else {
            bail!("the required flag `{name}` is missing")
        };
        ensure!(
            may_be_same(module, actual, expected),
            "module flag `{name}` does not have the value that this `require` flag specifies"
        );
        Ok(())
    }

    fn check_known_flag(
        &self,
        module: &Module<'a>,
        name: &str,
        value: &MdOperand<'a>,
    ) -> VerifierResult {
        match name {
            "wchar_size" | "SemanticInterposition" => {
                ensure!(
                    value.is_int(),
                    "invalid value for the module flag `{name}`: expected an integer"
                );
            }
            "Linker Options" => ensure!(
                module.is_defined(Symbol::NamedMetadata(Name::new("llvm.linker.options"))),
                "the flag `Linker Options` is no longer supported; list them in `!llvm.linker.options`"
            ),
            "CG Profile" => {
                return value
                    .as_node()
                    .map_or(Ok(()), |edges| check_call_graph_profile(module, edges));
            }
            _ if PAUTH_ABI_FLAGS.contains(&name) && value.is_int() => {
                for other in PAUTH_ABI_FLAGS {
                    check_condition!(
                        self.get_value(other)?.is_some(),
                        "module flag `{name}` requires the flag `{other}`"
                    )
                    .since(19)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_call_graph_profile<'a>(module: &Module<'a>, edges: MdNode<'a>) -> VerifierResult {
    let is_function = |operand: &MdOperand| match operand {
        MdOperand::Value(value) => (value.strip_pointer_casts().as_global())
            .is_some_and(|name| module.get_global(name).is_none_or(|global| global.is_function())),
        _ => matches!(operand, MdOperand::Null),
    };
    for edge in resolve_operands(module, edges)? {
        let triple = edge.as_node().map(|triple| resolve_operands(module, triple)).transpose()?;
        ensure!(
            matches!(triple.as_deref(), Some([from, to, MdOperand::Int(_)]) if is_function(from) && is_function(to)),
            "invalid entry in the `CG Profile` list {}: expected `!{{function or null, function or null, integer count}}`",
            NodeName(edges)
        );
    }
    Ok(())
}
