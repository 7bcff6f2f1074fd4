; llvm-version: 22
@shared = global i32 0
@mine = thread_local global i32 0

define void @integers(i32 %n, <2 x i32> %v) {
  call i2 @llvm.ucmp(i32 %n, i32 %n)
  call i1 @llvm.ucmp(i32 %n, i32 %n) ; expect: intrinsic-call
  call i8 @llvm.scmp(<2 x i32> %v, <2 x i32> %v) ; expect: intrinsic-call
  call i24 @llvm.bswap(i24 1) ; expect: intrinsic-call
  call i32 @llvm.umul.fix(i32 %n, i32 %n, i32 32)
  call i32 @llvm.smul.fix(i32 %n, i32 %n, i32 32) ; expect: intrinsic-call
  ret void
}

define void @memory(ptr %p) {
  %slot = alloca i32
  call void @llvm.lifetime.start(ptr %slot)
  call void @llvm.lifetime.end(ptr %p) ; expect: intrinsic-call
  call void @llvm.prefetch(ptr %p, i32 1, i32 3, i32 1)
  call void @llvm.prefetch(ptr %p, i32 1, i32 4, i32 1) ; expect: intrinsic-call
  call void @llvm.memset.element.unordered.atomic(ptr align 4 %p, i8 0, i64 8, i32 4)
  call void @llvm.memset.element.unordered.atomic(ptr align 4 %p, i8 0, i64 9, i32 3) ; expect: intrinsic-call
  call void @llvm.memcpy.element.unordered.atomic(ptr align 4 %p, ptr %p, i64 8, i32 4) ; expect: intrinsic-call
  call ptr @llvm.invariant.start(i64 -2, ptr %p) ; expect: intrinsic-call
  call ptr @llvm.ptrmask(ptr %p, i64 -8)
  call ptr @llvm.ptrmask(ptr %p, i32 -8) ; expect: intrinsic-call
  call i32 @llvm.get.dynamic.area.offset() ; expect: intrinsic-call
  call ptr addrspace(1) @llvm.thread.pointer() ; expect: intrinsic-call
  call ptr @llvm.threadlocal.address(ptr @mine)
  call ptr @llvm.threadlocal.address(ptr @shared) ; expect: intrinsic-call
  call ptr @llvm.preserve.array.access.index(ptr %p, i32 0, i32 0) ; expect: intrinsic-call
  call void @llvm.reloc.none(metadata !{}) ; expect: intrinsic-call
  call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @shared) ; expect: intrinsic-call
  call void @llvm.experimental.noalias.scope.decl(metadata !{}) ; expect: intrinsic-call
  ret void
}

define void @assumptions(ptr %p, i64 %n, i1 %c) {
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 %n, i64 1), "nonnull"(ptr %p), "cold"()]
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 %n), "ignore"(ptr %p)]
  call void @llvm.assume(i1 %c) ["nonnull"(ptr %p)] ; expect: intrinsic-call
  call void @llvm.assume(i1 true) ["non_null"(ptr %p)] ; expect: intrinsic-call
  call void @llvm.assume(i1 true) ["nonnull"(ptr %p, i64 1)] ; expect: intrinsic-call
  call void @llvm.assume(i1 true) ["align"(ptr %p)] ; expect: intrinsic-call
  call void @llvm.assume(i1 true) ["dereferenceable_or_null"(ptr %p, i64 %n)] ; expect: intrinsic-call
  call void @llvm.assume(i1 true) ["separate_storage"(ptr %p, i64 %n)] ; expect: intrinsic-call
  ret void
}
