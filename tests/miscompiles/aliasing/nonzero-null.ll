; unchanged by: sroa,forward-loads
; In address space 3, `null` is all ones, so zeroed bytes do not hold it.
target datalayout = "e-po3:32:32"
@zeros = constant [4 x i8] zeroinitializer

define ptr addrspace(3) @zeroed_slot() {
  %slot = alloca ptr addrspace(3)
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 4, i1 false)
  %p = load ptr addrspace(3), ptr %slot
  ret ptr addrspace(3) %p
}

define ptr addrspace(3) @zeroed_constant() {
  %p = load ptr addrspace(3), ptr @zeros
  ret ptr addrspace(3) %p
}
