; Attributes, calling conventions, and the types that only intrinsics take.

%hidden = type opaque

declare void @fine(ptr sret(i8) inreg, <2 x ptr> align 4, { float, float } nofpclass(nan), i8 nofree)
declare void @a(i32 nonnull) ; expect: attribute-type
declare zeroext ptr @b() ; expect: attribute-type
declare noundef void @c() ; expect: attribute-type
declare void @d(i16 range(i8 0, 4)) ; expect: attribute-type
declare void @e(ptr byval(%hidden)) ; expect: attribute-type
declare void @f(ptr byval([4294967296 x i8])) ; expect: attribute-type

declare void @g(i8 zeroext signext) ; expect: attribute-conflict
declare void @h(ptr byval(i8) nest) ; expect: attribute-conflict
declare void @i() optnone ; expect: attribute-conflict
declare void @j() alwaysinline #0 ; expect: attribute-conflict
declare void @k(ptr writable) memory(read) ; expect: attribute-conflict
declare void @l() "aarch64_in_za" "aarch64_out_za" ; expect: attribute-conflict
declare void @slow() optnone #0

declare void @m(i8, i8, ptr sret(i8)) ; expect: attribute-position
declare i8 @n(ptr sret(i8)) ; expect: attribute-position
declare void @o(ptr inalloca(i8), i8) ; expect: attribute-position
declare i8 @p(i16 returned) ; expect: attribute-position
declare void @q(ptr nest, ptr nest) ; expect: attribute-position
declare void @r(i8 immarg) ; expect: attribute-position
declare void @s() builtin ; expect: attribute-position
declare void @t() jumptable ; expect: attribute-position
declare void @u() personality ptr null ; expect: attribute-position

declare ptr @v(ptr) allocsize(0) ; expect: attribute-value
declare void @w() allockind("free,zeroed") ; expect: attribute-value
declare void @x() vscale_range(4, 2) ; expect: attribute-value
declare void @y() #1 ; expect: attribute-value
declare void @z() "target-features"="sse2" ; expect: attribute-value
declare void @vector(float) "vector-function-abi-variant"="_ZGV_LLVM_N2v_vector(wide)"
declare void @vectors(float) "vector-function-abi-variant"="_ZGV_LLVM_N2vv_vector(wide)" ; expect: attribute-value

; LLVM replaces the attributes of an intrinsic that it knows.
declare void @llvm.assume(i1 nonnull)

declare fastcc void @variadic(...) ; expect: calling-convention
declare amdgpu_kernel i8 @kernel() ; expect: calling-convention
declare x86_intrcc void @interrupt(ptr) ; expect: calling-convention
declare void @llvm.experimental.deoptimize.isVoid(...)
declare cc 40 i8 @llvm.experimental.deoptimize.i8(...) ; expect: calling-convention
declare void @takes(token) ; expect: intrinsic-only-type
declare x86_amx @gives() ; expect: intrinsic-only-type

define void @calls(ptr %f) {
  call void %f() builtin
  call void %f() speculatable ; expect: attribute-position
  call void %f(ptr elementtype(i8) null) ; expect: attribute-position
  call void (...) %f(ptr sret(i8) null) ; expect: attribute-position
  call void (...) %f(i8 noalias 0) ; expect: attribute-type
  call spir_kernel void %f() ; expect: calling-convention
  %token = call token %f() ; expect: intrinsic-only-type
  ret void
}

; Of two definitions, the last counts.
attributes #0 = { alwaysinline }
attributes #0 = { noinline }
attributes #1 = { "frame-pointer"="some" }
; LLVM does not look into a group that nothing uses.
attributes #2 = { noinline alwaysinline }
