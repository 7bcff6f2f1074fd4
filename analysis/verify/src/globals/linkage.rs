//! Linkage, visibility, DLL storage, comdats, and the value types of global variables.

use irlens_base::{Code, Symbol, code};
use irlens_llvm::{
    Global, GlobalFlags, GlobalKind, Linkage, Module, TypeKind, ValueKind, Visibility,
};
use irlens_target::{ObjectFormat, VersionSet, layout::DataLayout};

use crate::{
    constants::{is_null_value, may_fold},
    error::{VerifierError, VerifierResult, check_condition, ensure},
    keywords::FindKeyword,
    target_types::filter_versions_by_properties,
    versioned::VersionedCheck,
};

code! {
    /// The linkage is invalid for this kind of global. A declaration is `external` or
    /// `extern_weak`; only an array variable is `appending`; a `common` variable is not constant
    /// and has a zero initializer.
    INVALID_LINKAGE = "invalid-linkage", Error, ll: "declare internal void @f()";

    /// Visibility, DLL storage and `dso_local` contradict the linkage or each other.
    INVALID_VISIBILITY = "invalid-visibility", Error, ll: "@g = private hidden global i8 0";

    /// Only a definition that is emitted to the object file can be in a comdat.
    INVALID_COMDAT = "invalid-comdat", Error, ll: "$f = comdat any\ndeclare void @f() comdat";

    /// A global variable's size must be a compile-time constant that fits in its address space.
    GLOBAL_TYPE = "global-type", Error, ll: "@g = external global <vscale x 4 x i32>";
}

pub(super) fn check_global(module: &Module, global: &Global) -> VerifierResult {
    check_linkage(global)
        .and_check(|| check_visibility(global))
        .and_check(|| check_comdat(module, global))
        .and_check(|| {
            if global.kind != GlobalKind::Variable {
                return Ok(());
            }
            check_variable_type(module, global).and_check(|| check_common_variable(global))
        })
}

/// Whether `global` is a declaration or `available_externally`.
pub(super) fn is_declaration_for_linker(global: &Global) -> bool {
    !global.is_definition() || global.linkage == Linkage::AvailableExternally
}

/// Creates an error on `keyword`, with a fix that removes it.
fn create_keyword_error(
    code: &'static Code,
    global: &Global,
    keyword: &str,
    message: String,
) -> VerifierError {
    VerifierError::new(code, global.find_keyword(keyword), message)
        .suggest_removal(&global.body.text)
}

fn check_linkage(global: &Global) -> VerifierResult {
    use GlobalKind::*;
    use Linkage::*;
    let linkage = global.linkage;
    let subject = match (global.kind, linkage) {
        (Variable, Appending) if !matches!(global.value_type.kind(), TypeKind::Array(..)) => {
            "a non-array variable"
        }
        (Variable, _) => return Ok(()),
        (Function, _) if !global.is_definition() && !linkage.is_for_declaration() => {
            "a declaration"
        }
        (Function, ExternWeak) if global.is_definition() => "a definition",
        (Function, Appending | Common) => "a function",
        (Alias, Appending | Common | ExternWeak) => "an alias",
        (IFunc, Appending | Common | ExternWeak | AvailableExternally) => "an ifunc",
        _ => return Ok(()),
    };
    Err(create_keyword_error(
        &INVALID_LINKAGE,
        global,
        linkage.name(),
        format!("{subject} cannot be `{linkage}`"),
    ))
    .since(if global.kind == IFunc { 15 } else { 14 })
}

fn check_visibility(global: &Global) -> VerifierResult {
    let Global { linkage, visibility, flags, .. } = *global;
    let is_imported = flags.contains(GlobalFlags::DLL_IMPORT);
    let has_storage = is_imported || flags.contains(GlobalFlags::DLL_EXPORT);
    let storage = if is_imported { "dllimport" } else { "dllexport" };
    let (keyword, conflicting_keyword) = match visibility {
        Visibility::Hidden | Visibility::Protected if linkage.is_local() => {
            (visibility.name(), linkage.name())
        }
        _ if has_storage && linkage.is_local() => (storage, linkage.name()),
        Visibility::Hidden if has_storage => (visibility.name(), storage),
        Visibility::Protected if is_imported => (visibility.name(), storage),
        _ if is_imported && flags.contains(GlobalFlags::DSO_LOCAL) => ("dso_local", storage),
        _ if is_imported && !is_declaration_for_linker(global) => {
            let message = "only a declaration can be `dllimport`".into();
            return Err(create_keyword_error(&INVALID_VISIBILITY, global, storage, message));
        }
        _ => return Ok(()),
    };
    let message = format!("a global that is `{conflicting_keyword}` cannot be `{keyword}`");
    let involves_export = [keyword, conflicting_keyword].contains(&"dllexport");
    Err(create_keyword_error(&INVALID_VISIBILITY, global, keyword, message))
        .since(if involves_export { 16 } else { 14 })
}

fn check_comdat(module: &Module, global: &Global) -> VerifierResult {
    if global.comdat.is_some() {
        let (linkage, comdat) = (global.linkage, || global.find_keyword("comdat"));
        ensure!(
            global.is_definition(),
            INVALID_COMDAT,
            comdat(),
            "`@{}` is a declaration, so it cannot be in a comdat",
            global.name
        );
        ensure!(
            !matches!(linkage, Linkage::AvailableExternally | Linkage::Common),
            INVALID_COMDAT,
            comdat(),
            "a global that is `{linkage}` cannot be in a comdat"
        );
    }
    if global.linkage == Linkage::Private
        && module.target().object_format() == ObjectFormat::Coff
        && module.is_defined(Symbol::Comdat(global.name))
    {
        let message = "a COFF comdat's key symbol cannot have `private` linkage";
        return Err(VerifierError::new(&INVALID_COMDAT, global.find_keyword("private"), message)
            .with_related(Symbol::Comdat(global.name), "the comdat")
            .suggest_replacement("internal"));
    }
    Ok(())
}

fn check_variable_type(module: &Module, global: &Global) -> VerifierResult {
    let (ty, range) = (global.value_type, global.type_range);
    ensure!(
        !module.is_scalable(ty),
        GLOBAL_TYPE,
        range,
        "a global variable cannot have the scalable type `{ty}`"
    );
    check_condition!(
        !global.is_definition() || module.is_sized(ty),
        GLOBAL_TYPE,
        range,
        "`{ty}` is unsized, so this variable can only be a declaration"
    )
    .only_in(
        VersionSet::since(21)
            | filter_versions_by_properties(ty, |properties| !properties.may_be_global),
    )?;

    let Some(size) = module.get_alloc_size(ty) else { return Ok(()) };
    let fits_address_space =
        |layout: &DataLayout| size.unbounded_shr(layout.index_bits(global.address_space)) == 0;
    check_condition!(
        module.is_true_for_any_layout(fits_address_space),
        GLOBAL_TYPE,
        range,
        "`{ty}` takes {size} bytes, too many for the {}-bit addresses of address space {}",
        module.layout().index_bits(global.address_space),
        global.address_space
    )
    .since(23)
}

fn check_common_variable(global: &Global) -> VerifierResult {
    let Some((operand, value)) = global.initializer.zip(global.initial_value()) else {
        return Ok(());
    };
    if global.linkage != Linkage::Common {
        return Ok(());
    }
    if global.flags.contains(GlobalFlags::CONSTANT) {
        let message = "a `common` variable cannot be constant";
        return Err(VerifierError::new(&INVALID_LINKAGE, global.find_keyword("constant"), message)
            .suggest_replacement("global"));
    }
    ensure!(
        is_null_value(value) || may_fold(value) || value.kind() == ValueKind::Invalid,
        INVALID_LINKAGE,
        operand.range,
        "`common` variable `@{}` must have a zero initializer",
        global.name
    );
    Ok(())
}
