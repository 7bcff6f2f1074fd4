//! The custom assembly formats of known operations. Supporting another is one new row.

use super::SyntaxKind::{self, Colon, Comma, Equals, Int, LParen, RParen};

/// One element of the custom assembly format of an operation.
#[derive(Clone, Copy)]
pub(super) enum FormatElement {
    Token(SyntaxKind),
    Word(&'static str),
    Value,
    /// One or more comma-separated values.
    Values,
    /// A value that the operation defines for its region.
    Binding,
    Symbol,
    Successor,
    /// An optional dictionary.
    Attributes,
    Type,
    FunctionType,
    /// Balanced text up to the colon.
    Clauses,
    /// Balanced text up to the next operation.
    Remainder,
    Constant,
    /// Nothing, or values and then their types.
    OptionalTypedValues,
    /// A string, or a list of character codes.
    Characters,
    CharacterType,
    /// Balanced text up to the region, in which a `reduce` clause is parsed exactly.
    Reductions,
    Function,
    Global,
    Declare,
}

use FormatElement::*;

const COLON: FormatElement = Token(Colon);

pub(super) fn find_assembly_format(name: &str) -> Option<&'static [FormatElement]> {
    Some(match name {
        "func.func" => &[Function],
        "fir.global" => &[Global],
        "fir.declare" | "hlfir.declare" => &[Declare],
        "fir.load" => &[Value, Attributes, COLON, Type],
        "fir.store" => &[Value, Word("to"), Value, Attributes, COLON, Type],
        "fir.address_of" => &[Token(LParen), Symbol, Token(RParen), Attributes, COLON, Type],
        "fir.convert" | "fir.volatile_cast" | "fir.box_addr" => {
            &[Value, Attributes, COLON, FunctionType]
        }
        "fir.shape" | "fir.shape_shift" | "fir.shift" => &[Values, Attributes, COLON, FunctionType],
        "return" | "func.return" | "fir.result" => &[Attributes, OptionalTypedValues],
        "fir.alloca" | "fir.allocmem" | "fir.undefined" | "fir.zero_bits" | "fir.absent" => {
            &[Type, Remainder]
        }
        "fir.has_value" | "fir.freemem" | "fir.no_reassoc" | "hlfir.no_reassoc" => {
            &[Value, Attributes, COLON, Type]
        }
        "fir.dummy_scope" => &[Attributes, COLON, Type],
        "fir.if" => &[Value, Remainder],
        "fir.do_loop" => {
            &[Binding, Token(Equals), Value, Word("to"), Value, Word("step"), Value, Remainder]
        }
        "hlfir.assign" => &[Value, Word("to"), Value, Clauses, COLON, Type, Token(Comma), Type],
        "cf.br" => &[Successor, Attributes],
        "arith.addi" | "arith.subi" | "arith.muli" | "arith.divsi" | "arith.divui"
        | "arith.remsi" | "arith.andi" | "arith.ori" | "arith.xori" | "arith.addf"
        | "arith.subf" | "arith.mulf" | "arith.divf" => {
            &[Value, Token(Comma), Value, Clauses, COLON, Type]
        }
        "arith.cmpi" | "arith.cmpf" | "arith.negf" => &[Clauses, COLON, Type],
        "fir.string_lit" => {
            &[Characters, Token(LParen), Token(Int), Token(RParen), COLON, CharacterType]
        }
        "fir.do_concurrent.loop" => &[Reductions, Remainder],
        "arith.constant" => &[Constant],
        _ if has_full_signature(name) => &[Clauses, COLON, FunctionType],
        _ => return None,
    })
}

/// Whether the operation's custom form ends in the types of all its operands and results, in the
/// order of the text.
#[rustfmt::skip]
pub fn has_full_signature(name: &str) -> bool {
    match name.split_once('.') {
        Some(("fir", name)) => matches!(name,
            "array_access" | "array_amend" | "array_coor" | "array_fetch" | "array_load"
            | "array_modify" | "array_update" | "box_addr" | "box_dims" | "box_elesize" | "box_offset"
            | "box_rank" | "call" | "convert" | "coordinate_of" | "declare" | "embox" | "emboxchar"
            | "emboxproc" | "extract_value" | "insert_on_range" | "insert_value" | "is_contiguous_box"
            | "is_present" | "pack_array" | "rebox" | "rebox_assumed_rank" | "shape" | "shape_shift"
            | "shift" | "slice" | "unboxchar" | "volatile_cast"),
        Some(("hlfir", name)) => matches!(name,
            "all" | "any" | "apply" | "as_expr" | "associate" | "char_extremum" | "char_trim"
            | "cmpchar" | "concat" | "copy_in" | "copy_out" | "count" | "cshift" | "declare"
            | "designate" | "dot_product" | "eoshift" | "forall_index" | "get_extent" | "get_length"
            | "index" | "matmul" | "matmul_transpose" | "maxloc" | "maxval" | "minloc" | "minval"
            | "parent_comp" | "product" | "reshape" | "set_length" | "shape_of" | "sum" | "transpose"),
        _ => matches!(name, "func.call" | "call"),
    }
}

/// Whether the operation has a symbol table, and is parsed as an opening and a closing item.
pub fn is_module(name: &str) -> bool {
    matches!(name, "module" | "builtin.module" | "gpu.module")
}

/// Only the `builtin` and `func` dialects' operations can be written without their dialect.
pub fn is_operation_name(word: &str) -> bool {
    word.contains('.')
        || matches!(
            word,
            "return" | "module" | "call" | "call_indirect" | "unrealized_conversion_cast"
        )
}

/// Whether the operation is known to end a block.
pub fn is_terminator(name: &str) -> bool {
    let mnemonic = name.rsplit('.').next().unwrap_or(name);
    matches!(
        mnemonic,
        "return" | "yield" | "terminator" | "unreachable" | "br" | "cond_br" | "switch"
    ) || matches!(
        name,
        "fir.result"
            | "fir.end"
            | "fir.has_value"
            | "fir.select"
            | "fir.select_case"
            | "fir.select_rank"
            | "fir.select_type"
            | "hlfir.yield_element"
    )
}

/// Whether the operation's regions may contain functions and globals. If not, such a line implies a
/// missing `}`.
pub(super) fn may_contain_items(name: &str) -> bool {
    const KNOWN_DIALECTS: [&str; 9] =
        ["fir.", "hlfir.", "func.", "arith.", "llvm.", "omp.", "acc.", "scf.", "cuf."];
    is_module(name)
        || (name.contains('.') && !KNOWN_DIALECTS.iter().any(|dialect| name.starts_with(dialect)))
}
