declare i32 @callee(i32)

define void @without(ptr %p) {
  call ptr @llvm.gcread(ptr %p, ptr %p) ; expect: intrinsic-call
  ret void
}

define void @roots(ptr %p) gc "shadow-stack" {
  %root = alloca ptr
  %number = alloca i32
  call void @llvm.gcroot(ptr %root, ptr null)
  call void @llvm.gcroot(ptr %p, ptr null) ; expect: intrinsic-call
  call void @llvm.gcroot(ptr %root, ptr %p) ; expect: intrinsic-call
  call void @llvm.gcroot(ptr %number, ptr null) ; expect: intrinsic-call
  ret void
}

define void @statepoints(ptr addrspace(1) %o) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 (i32)) @callee, i32 1, i32 0, i32 7, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %o)]
  call i32 @llvm.experimental.gc.result(token %t)
  call ptr addrspace(1) @llvm.experimental.gc.relocate(token %t, i32 0, i32 0)
  call i64 @llvm.experimental.gc.result(token %t) ; expect: intrinsic-call
  call ptr addrspace(1) @llvm.experimental.gc.relocate(token %t, i32 0, i32 1) ; expect: intrinsic-call
  call ptr @llvm.experimental.gc.relocate(token %t, i32 0, i32 0) ; expect: intrinsic-call
  call ptr addrspace(1) @llvm.experimental.gc.relocate(token none, i32 0, i32 0) ; expect: intrinsic-call
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr @callee, i32 1, i32 0, i32 7, i32 0, i32 0) ; expect: intrinsic-call
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 (i32)) @callee, i32 0, i32 0, i32 0, i32 0) ; expect: intrinsic-call
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 (i32)) @callee, i32 1, i32 0, i8 7, i32 0, i32 0) ; expect: intrinsic-call
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 (i32)) @callee, i32 1, i32 0, i32 7, i32 0, i32 1) ; expect: intrinsic-call
  ret void
}
