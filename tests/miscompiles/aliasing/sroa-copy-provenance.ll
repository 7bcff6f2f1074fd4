; unchanged by: sroa
; %from may hold a pointer, whose provenance a copy as `i64` would drop.
define i64 @loaded_as_integer(ptr %from, ptr %to) {
  %slot = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  %v = load i64, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret i64 %v
}

; The declared type says nothing about the copied bytes.
define void @declared_as_double(ptr %from, ptr %to) {
  %slot = alloca double
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}
