//! The diagnostic codes of the FIR verifier.

use irlens_base::code;

code! {
    /// A value, block, symbol or alias is used but not defined. A value is visible only in its own
    /// region and in nested regions, and an alias only after its definition.
    UNDEFINED = "fir-undefined", Error, fir:
        "func.func @f(%count: i32) -> i32 {\n  return %cuont : i32\n}";

    /// A value, block, symbol or alias is defined twice. A region may not reuse the name of a value
    /// that an enclosing region has already defined.
    REDEFINITION = "fir-redefinition", Error, fir:
        "func.func @f(%n: i32) {\n  %n = arith.constant 1 : i32\n  return\n}";

    /// A `fir.call` or `fir.address_of` names a symbol that its module does not define. `fir-opt`
    /// accepts that, and tests often do it, but such a module cannot be compiled.
    UNRESOLVED_SYMBOL = "fir-unresolved-symbol", Hint, fir:
        "func.func @f() {\n  fir.call @g() : () -> ()\n  return\n}";

    /// The definition of a value does not dominate a use, or a branch targets a region's entry
    /// block.
    DOMINANCE = "fir-dominance", Error, fir:
        "func.func @f() {\n  %a = arith.addi %b, %b : i32\n  %b = arith.constant 1 : i32\n  return\n}";

    /// A type is invalid, or an operation's declared types do not match the definition of an
    /// operand, or the number of operands or results.
    TYPE = "fir-type", Error, fir:
        "func.func @f(%p: !fir.ref<i32>) {\n  %v = fir.load %p : !fir.ref<f32>\n  return\n}";

    /// A `fir.declare` or `hlfir.declare` violates a rule of Flang's verifier. It needs a
    /// `uniq_name`, the shape and length parameters that its type requires, and as storage a
    /// reference to a one-dimensional array of `i8` that its offset does not exceed.
    DECLARE = "fir-declare", Error, fir:
        "func.func @f(%p: !fir.ref<i32>) {\n  %v = fir.declare %p : (!fir.ref<i32>) -> !fir.ref<i32>\n  return\n}";
}
