declare i64 @llvm.psub.i64.p0.p0(ptr, ptr) ; expect: not-in-llvm

define void @differences(ptr %p, ptr addrspace(1) %q) {
  call i64 @llvm.psub.i64.p0.p0(ptr %p, ptr %p)
  call i32 @llvm.psub.i32.p1.p1(ptr addrspace(1) %q, ptr addrspace(1) %q) ; expect: not-in-llvm
  call i64 @llvm.psub.i64.p0.p1(ptr %p, ptr addrspace(1) %q) ; expect: intrinsic-signature
  call ptr @llvm.psub.p0.p0.p0(ptr %p, ptr %p) ; expect: intrinsic-signature
  ret void
}
