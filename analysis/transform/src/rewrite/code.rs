//! New code as a template: text with placeholders for values, whose names are resolved at
//! rendering.

use std::borrow::Cow;

use irlens_llvm::{Inst, Type, TypeKind, Value};

/// A value that new code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ValueRef<'a> {
    /// An existing value of the function, which may later be replaced or renumbered.
    Existing(Value<'a>),
    New(Type, u32),
    Int(Type, i64),
    /// A constant, as source text.
    Literal(Type, &'a str),
}

impl<'a> ValueRef<'a> {
    pub(crate) fn undef(ty: Type) -> Self {
        ValueRef::Literal(ty, "undef")
    }

    pub(crate) fn poison(ty: Type) -> Self {
        ValueRef::Literal(ty, if ty == Type::TOKEN { "none" } else { "poison" })
    }

    pub(crate) fn zero(ty: Type) -> Self {
        match ty.kind() {
            TypeKind::Int(_) => ValueRef::Int(ty, 0),
            TypeKind::Pointer(_) => ValueRef::Literal(ty, "null"),
            _ if ty == Type::FLOAT || ty == Type::DOUBLE => ValueRef::Literal(ty, "0.000000e+00"),
            _ => ValueRef::Literal(ty, "zeroinitializer"),
        }
    }

    pub(crate) fn ty(self) -> Type {
        match self {
            ValueRef::Existing(value) => value.ty(),
            ValueRef::New(ty, _) | ValueRef::Int(ty, _) | ValueRef::Literal(ty, _) => ty,
        }
    }

    /// An integer constant, sign-extended.
    pub(crate) fn as_int(self) -> Option<i64> {
        match self {
            ValueRef::Existing(value) => value.as_int(),
            ValueRef::Int(_, number) => Some(number),
            _ => None,
        }
    }

    /// The value, preceded by its type.
    pub(crate) fn typed(self) -> CodeFragment<'a> {
        CodeFragment::Typed(self)
    }
}

impl<'a> From<Value<'a>> for ValueRef<'a> {
    fn from(value: Value<'a>) -> Self {
        ValueRef::Existing(value)
    }
}

impl<'a> From<Inst<'a>> for ValueRef<'a> {
    fn from(inst: Inst<'a>) -> Self {
        ValueRef::Existing(inst.value())
    }
}

#[derive(Clone, Debug)]
pub(crate) enum CodeFragment<'a> {
    Text(Cow<'a, str>),
    Type(Type),
    Value(ValueRef<'a>),
    Typed(ValueRef<'a>),
}

impl<'a> CodeFragment<'a> {
    pub(crate) fn from_typed_value(value: impl Into<ValueRef<'a>>) -> Self {
        CodeFragment::Typed(value.into())
    }
}

pub(crate) type InstTemplate<'a> = Vec<CodeFragment<'a>>;

/// Joins strings, types and values into [`InstTemplate`].
macro_rules! code {
    ($($piece:expr),* $(,)?) => {
        vec![$($crate::rewrite::CodeFragment::from($piece)),*]
    };
}
pub(crate) use code;

/// A phi with these values and labels.
pub(crate) fn build_phi<'a>(
    ty: Type,
    entries: impl IntoIterator<Item = (ValueRef<'a>, Value<'a>)>,
) -> InstTemplate<'a> {
    let mut code = code!["phi ", ty];
    for (index, (value, label)) in entries.into_iter().enumerate() {
        let opening = if index == 0 { " [ " } else { ", [ " };
        code.extend([opening.into(), value.into(), ", ".into(), label.into(), " ]".into()]);
    }
    code
}

impl<'a> From<&'a str> for CodeFragment<'a> {
    fn from(text: &'a str) -> Self {
        CodeFragment::Text(text.into())
    }
}

impl From<String> for CodeFragment<'_> {
    fn from(text: String) -> Self {
        CodeFragment::Text(text.into())
    }
}

impl From<Type> for CodeFragment<'_> {
    fn from(ty: Type) -> Self {
        CodeFragment::Type(ty)
    }
}

impl<'a> From<ValueRef<'a>> for CodeFragment<'a> {
    fn from(value: ValueRef<'a>) -> Self {
        CodeFragment::Value(value)
    }
}

impl<'a> From<Value<'a>> for CodeFragment<'a> {
    fn from(value: Value<'a>) -> Self {
        CodeFragment::Value(value.into())
    }
}
