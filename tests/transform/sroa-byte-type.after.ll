; passes: sroa
; llvm-version: 23
; A byte type preserves poison and provenance, so it can stand for copied bytes.
define void @copy(ptr %from, ptr %to) {
  %slot.copy = load b64, ptr %from, align 1
  store b64 %slot.copy, ptr %to, align 1
  ret void
}
