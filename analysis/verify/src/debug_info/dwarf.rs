//! The DWARF constants that the checks use, evaluated at compile time.

use irlens_syntax::ll::DwarfClass;

pub(super) const fn find_constant_value(class: DwarfClass, name: &str) -> u64 {
    let mut rest = class.constants();
    while let [(candidate, value), remaining @ ..] = rest {
        if candidate.eq_ignore_ascii_case(name) {
            return *value as u64;
        }
        rest = remaining;
    }
    panic!("no such DWARF constant")
}

macro_rules! constants {
    ($($module:ident = $class:ident $prefix:literal { $($name:ident)+ })+) => {$(
        pub(super) mod $module {
            $(pub(crate) const $name: u64 =
                super::find_constant_value(super::DwarfClass::$class, concat!($prefix, stringify!($name)));)+
        }
    )+};
}

constants! {
    tag = Tag "DW_TAG_" {
        ARRAY_TYPE ATOMIC_TYPE BASE_TYPE CLASS_TYPE CONST_TYPE ENUMERATION_TYPE FRIEND
        GNU_TEMPLATE_PARAMETER_PACK GNU_TEMPLATE_TEMPLATE_PARAM IMMUTABLE_TYPE IMPORTED_DECLARATION
        IMPORTED_MODULE INHERITANCE LLVM_PTRAUTH_TYPE MEMBER NAMELIST POINTER_TYPE
        PTR_TO_MEMBER_TYPE REFERENCE_TYPE RESTRICT_TYPE RVALUE_REFERENCE_TYPE SET_TYPE STRING_TYPE
        STRUCTURE_TYPE TEMPLATE_ALIAS TEMPLATE_VALUE_PARAMETER TYPEDEF UNION_TYPE UNSPECIFIED_TYPE
        VARIABLE VARIANT VARIANT_PART VOLATILE_TYPE
    }
    encoding = Encoding "DW_ATE_" {
        BOOLEAN SIGNED SIGNED_CHAR SIGNED_FIXED UNSIGNED UNSIGNED_CHAR UNSIGNED_FIXED
    }
    flag = Flag "DIFlag" {
        ALLCALLSDESCRIBED ARTIFICIAL LVALUEREFERENCE RESERVEDBIT4 RVALUEREFERENCE STATICMEMBER
        TYPEPASSBYREFERENCE TYPEPASSBYVALUE VECTOR
    }
    subprogram_flag = SubprogramFlag "DISPFlag" { DEFINITION }
    macinfo = Macinfo "DW_MACINFO_" { DEFINE START_FILE UNDEF }
    checksum = ChecksumKind "CSK_" { MD5 SHA1 }
    fixed_point = FixedPointKind "" { RATIONAL }
    op = Op "DW_OP_" {
        ABS AND BREG0 BREG31 BREGX CONSTS CONSTU DEREF DEREF_SIZE DIV DUP EQ GE GT LE LIT0 LLVM_ARG
        LLVM_CONVERT LLVM_ENTRY_VALUE LLVM_EXTRACT_BITS_SEXT LLVM_EXTRACT_BITS_ZEXT LLVM_FRAGMENT
        LLVM_IMPLICIT_POINTER LLVM_TAG_OFFSET LT MINUS MOD MUL NE NEG NOT OR OVER PLUS PLUS_UCONST
        PUSH_OBJECT_ADDRESS REG0 REG31 REGX ROT SHL SHR SHRA STACK_VALUE SWAP XDEREF XOR
    }
}
