//! Recognition of the C and C++ allocation functions by name, as in LLVM's `TargetLibraryInfo`.

use irlens_base::Name;
use irlens_llvm::{AttrKind, AttrValue, AttributeIndex, Call, Module, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LibraryFunction {
    /// With the indices of the arguments whose product is the size.
    Malloc(&'static [usize]),
    Realloc,
    New,
    Free,
}

type TypePredicate = fn(Type) -> bool;

/// Each function's name, parameter types and kind.
const LIBRARY_FUNCTIONS: [(&str, &[TypePredicate], LibraryFunction); 9] = [
    ("malloc", &[Type::is_int], LibraryFunction::Malloc(&[0])),
    ("calloc", &[Type::is_int, Type::is_int], LibraryFunction::Malloc(&[0, 1])),
    ("aligned_alloc", &[Type::is_int, Type::is_int], LibraryFunction::Malloc(&[1])),
    ("realloc", &[Type::is_pointer, Type::is_int], LibraryFunction::Realloc),
    ("free", &[Type::is_pointer], LibraryFunction::Free),
    ("_Znwm", &[Type::is_int], LibraryFunction::New),
    ("_Znam", &[Type::is_int], LibraryFunction::New),
    ("_Znwj", &[Type::is_int], LibraryFunction::New),
    ("_Znaj", &[Type::is_int], LibraryFunction::New),
];

/// Returns the library function that `call` invokes. A callee that has another prototype, is
/// defined in the module, or is disabled by an attribute is an ordinary function.
pub(crate) fn get_library_function<'a>(
    module: &Module<'a>,
    call: Call<'a>,
) -> Option<LibraryFunction> {
    let name = call.callee_name()?;
    let text = name.text();
    let &(_, parameters, kind) = LIBRARY_FUNCTIONS.iter().find(|row| row.0 == &*text)?;
    let result = call.inst.ty();
    let matches_prototype = call.arguments().len() == parameters.len()
        && call.arguments().zip(parameters).all(|(argument, accepts)| accepts(argument.ty()))
        && if kind == LibraryFunction::Free { result == Type::VOID } else { result.is_pointer() };
    let is_external = !module.get_callee(call)?.is_definition();
    (matches_prototype && is_external && !is_builtin_disabled(module, call, name)).then_some(kind)
}

/// `builtin` on a call overrides `nobuiltin`, but not the caller's `"no-builtins"` or
/// `"no-builtin-NAME"`.
fn is_builtin_disabled<'a>(module: &Module<'a>, call: Call<'a>, callee: Name) -> bool {
    let has_attribute =
        |kind| module.find_call_attribute(call, AttributeIndex::Function, kind).is_some();
    if has_attribute(AttrKind::NoBuiltin) && !has_attribute(AttrKind::Builtin) {
        return true;
    }
    module.iter_attributes(call.inst.body.owner_attributes(), AttributeIndex::Function).any(
        |attribute| {
            let AttrValue::String { key, .. } = *attribute.value else { return false };
            key == "no-builtins"
                || key.text().strip_prefix("no-builtin-").is_some_and(|name| callee == name)
        },
    )
}

/// Whether a call's result is a new object, which no earlier pointer can reach.
pub fn is_allocation_call<'a>(module: &Module<'a>, call: Call<'a>) -> bool {
    module.find_call_attribute(call, AttributeIndex::Return, AttrKind::NoAlias).is_some()
        || matches!(
            get_library_function(module, call),
            Some(LibraryFunction::Malloc(_) | LibraryFunction::Realloc)
        )
}

/// The exact size of the object that an allocation function returns, if it is a constant.
pub(crate) fn get_allocation_size<'a>(module: &Module<'a>, call: Call<'a>) -> Option<u64> {
    let multiply_arguments = |indices: &[usize]| {
        indices
            .iter()
            .try_fold(1u64, |size, &index| size.checked_mul(call.get_argument(index)?.as_uint()?))
    };
    match get_library_function(module, call) {
        Some(LibraryFunction::Malloc(indices)) => multiply_arguments(indices),
        Some(LibraryFunction::Realloc) => multiply_arguments(&[1]),
        Some(LibraryFunction::New) => multiply_arguments(&[0]),
        // `allocsize` gives only a lower bound on the size.
        Some(LibraryFunction::Free) | None => None,
    }
}

/// Whether `call` invokes the C library's `free`.
pub fn is_free<'a>(module: &Module<'a>, call: Call<'a>) -> bool {
    get_library_function(module, call) == Some(LibraryFunction::Free)
}
