; Without a layout, `opt` gives this module 32-bit pointers and `llvm-as` 64-bit ones.
target triple = "i686-unknown-linux-gnu"

define void @masks(ptr %p) {
  call ptr @llvm.ptrmask(ptr %p, i64 -8)
  call ptr @llvm.ptrmask(ptr %p, i16 -8) ; expect: intrinsic-call
  ret void
}
