; Constants against their types.
%pair = type { i8, i32 }
%hidden = type opaque

@wraps = global i8 300
@wide = global i128 170141183460469231731687303715884105727
@hex = global i16 u0xFFFF
@exact = global float 1.5
@smallest = global half 0x3E70000000000000
@bits = global x86_fp80 0xK3FFF8000000000000000
@fields = global %pair { i8 1, i32 2 }
@same = global <2 x i8> splat (i8 1)
@escapes = global [3 x i8] c"\\\5C\"

@inexact = global float 0.1 ; expect: newer-syntax
@too_small = global half 0x3E60000000000000 ; expect: error
@too_large = global half 65536.0 ; expect: error
@other_bits = global float 0xH3C00 ; expect: error
@double_pattern = global fp128 0x3FF0000000000000 ; expect: error
@whole = global double 1 ; expect: error
@not_null = global ptr 0 ; expect: error
@not_bool = global i8 true ; expect: error
@short = global [3 x i8] c"ab" ; expect: error
@few = global [3 x i8] [i8 1, i8 2] ; expect: error
@mixed = global <2 x i8> <i8 1, i16 2> ; expect: error
@packed = global %pair <{ i8 1, i32 2 }> ; expect: error
@bodiless = global { %hidden } { %hidden undef } ; expect: error
@cast = global i32 ptrtoint (ptr @wraps to i64) ; expect: error
@key = global ptr ptrauth (ptr @wraps, i64 0) ; expect: error
