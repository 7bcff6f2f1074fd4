//! Finds the symbols that a text uses and its module does not define.

use irlens_base::{Name, Symbol};
use irlens_llvm::{Module, intrinsics::may_be_undeclared};
use irlens_syntax::ll::{Cursor, SyntaxKind as S};

/// The undefined symbols inside `node`, in the order of the text, with repeats.
pub(crate) fn find_missing_symbols(module: &Module, node: Cursor) -> impl Iterator<Item = Symbol> {
    let symbols = node.descendants().filter_map(|token| {
        let parse_number = || token.text()[1..].trim_start().parse().ok();
        match token.kind() {
            S::TypeName => Some(Symbol::Type(Name::from_token(token.text()))),
            S::ComdatName => Some(Symbol::Comdat(Name::from_token(token.text()))),
            S::GlobalName => Some(Name::from_token(token.text()))
                .filter(|&name| !may_be_undeclared(name))
                .map(Symbol::Global),
            S::MdId => parse_number().map(Symbol::Metadata),
            S::AttrGroupId => parse_number().map(Symbol::AttributeGroup),
            _ => None,
        }
    });
    symbols.filter(|&symbol| !module.is_defined(symbol))
}
