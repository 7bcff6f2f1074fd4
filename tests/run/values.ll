declare i64 @llvm.psub.i64.p0(ptr, ptr)

; run: --function | multiply | --arg | i128 4294967296 | --trace
; stdout: i128 18446744073709551616
; stderr: @multiply: %result = i128 18446744073709551616
define i128 @multiply(i128 %a) {
  %result = mul i128 %a, %a
  ret i128 %result
}

; run: --function | bit_field
; stdout: i1 true
define i1 @bit_field() {
  %p = alloca i8
  %old = load i8, ptr %p
  %cleared = and i8 %old, -8
  %new = or i8 %cleared, 5
  %field = and i8 %new, 7
  %result = icmp eq i8 %field, 5
  ret i1 %result
}

; run: --function | exposed
; stdout: i32 7
define i32 @exposed() {
  %p = alloca i32
  store i32 7, ptr %p
  %address = ptrtoint ptr %p to i64
  %q = inttoptr i64 %address to ptr
  %result = load i32, ptr %q
  ret i32 %result
}

; run: --function | psub_of_two_objects
; stdout: i64 poison
define i64 @psub_of_two_objects() {
  %p = alloca i32
  %q = alloca i32
  %result = call i64 @llvm.psub.i64.p0(ptr %p, ptr %q)
  ret i64 %result
}

; run: --function | shuffle
; stdout: <2 x i8> <4, poison>
define <2 x i8> @shuffle() {
  %result = shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <2 x i32> <i32 3, i32 poison>
  ret <2 x i8> %result
}

; run: --function | extended_precision
; stdout: i80 302240678275694148452353
define i80 @extended_precision() {
  %sum = fadd x86_fp80 0xK3FFF8000000000000001, 0xK3FFF8000000000000001
  %result = bitcast x86_fp80 %sum to i80
  ret i80 %result
}

; run: --function | aggregate
; stdout: { i8, i1 } { -128, true }
define { i8, i1 } @aggregate() {
  %result = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 127, i8 1)
  ret { i8, i1 } %result
}

; run: --function | wide_bit_field
; stdout: i32 -3
define i32 @wide_bit_field() {
  %p = alloca i136
  %field = zext i16 -3 to i136
  %shifted = shl i136 %field, 120
  store i136 %shifted, ptr %p
  %loaded = load i136, ptr %p
  %extended = ashr i136 %loaded, 120
  %result = trunc i136 %extended to i32
  ret i32 %result
}
