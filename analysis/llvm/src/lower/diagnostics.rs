//! The diagnostics that lowering reports.

use irlens_base::code;

code! {
    /// A function uses a value or a label that it does not define.
    UNDEFINED_LOCAL = "undefined-local", Error, ll:
        "define i32 @f(i32 %count) {\n  ret i32 %cuont\n}";

    /// A function defines a name twice. Values and labels share one namespace, and each name is
    /// defined once.
    REDEFINED_LOCAL = "redefined-local", Error, ll:
        "define void @f(i32 %n) {\n  %n = add i32 1, 2\n  ret void\n}";

    /// The numbers of a function's values must increase, though they may leave gaps. An unnamed
    /// parameter, block or result implicitly takes the next number.
    LOCAL_NUMBERING = "local-numbering", Error, ll:
        "define i32 @f(i32 %0) {\n  %1 = add i32 %0, 1\n  ret i32 %1\n}";

    /// An instruction of type `void`, such as a `store` or a call of a `void` function, has a name.
    NAMED_VOID = "named-void", Error, ll:
        "define void @f(ptr %p) {\n  %done = store i8 0, ptr %p\n  ret void\n}";

    /// The type written before a value is not the type that the value was defined with. LLVM never
    /// converts a value implicitly.
    OPERAND_TYPE = "operand-type", Error, ll:
        "define i64 @f(i32 %n) {\n  ret i64 %n\n}";

    /// A constant does not match its type, or contains a non-constant operand. Before LLVM 23, a
    /// decimal floating-point constant must be exactly representable in its type.
    INVALID_CONSTANT = "invalid-constant", Error, ll: "@one = constant float 1";

    /// The type is invalid, or is not allowed in this position: an array of `void`, an empty
    /// vector, a parameter of type `label`.
    INVALID_TYPE = "invalid-type", Error, ll: "@g = external global [4 x void]";

    /// No `%name = type ...` defines this type.
    UNDEFINED_TYPE = "undefined-type", Error, ll: "@g = external global %pair";

    /// A number is out of range. An alignment must be a power of two, up to 2^32, and an address
    /// space must fit 24 bits.
    INVALID_NUMBER = "invalid-number", Error, ll: "@g = global i32 0, align 3";

    /// An attribute does not apply to its position, or has invalid arguments.
    ATTRIBUTE_SYNTAX = "attribute-syntax", Error, ll: "declare void @f(ptr nounwind)";

    /// A specialized metadata node has an unknown, duplicate or malformed field, or lacks a
    /// required one.
    METADATA_FIELD = "metadata-field", Error, ll: "!0 = !DIFile(filename: \"a.c\")";

    /// A `musttail` call in a variadic function forwards the variadic arguments by ending its
    /// argument list with `...`. No other call may.
    FORWARDED_ARGUMENTS = "forwarded-arguments", Error, ll:
        "define void @f(ptr %g) {\n  call void (...) %g(...)\n  ret void\n}";

    /// The indices of a `uselistorder` directive must be a permutation of its value's uses, other
    /// than the identity.
    USE_LIST_ORDER = "use-list-order", Error, ll:
        "define i8 @f(i8 %n) {\n  ret i8 %n\n  uselistorder i8 %n, { 1, 0 }\n}";
}
