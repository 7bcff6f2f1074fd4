; passes: sroa
; llvm-version: 23
; A byte type preserves poison and provenance, so it can stand for copied bytes.
define void @copy(ptr %from, ptr %to) {
  %slot = alloca b64
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}
