; What LLVM must have read before what.
%early = type { %word } ; expect: error
%word = type i32
@uses_alias = external global %byte ; expect: error
@uses_fields = global %late zeroinitializer ; expect: error
@only_names_it = external global %late
%byte = type i8
%late = type { i8 }
target triple = "x86_64-unknown-linux-gnu" ; expect: error
