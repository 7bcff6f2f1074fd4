declare void @elsewhere()
declare void @takes(ptr preallocated(i32))
declare i32 @__CxxFrameHandler3(...)

define void @frame(ptr %p) {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  call void (...) @llvm.localescape(ptr %slot) ; expect: intrinsic-call
  call ptr @llvm.localrecover(ptr @frame, ptr %p, i32 0)
  call ptr @llvm.localrecover(ptr @frame, ptr %p, i32 1) ; expect: intrinsic-call
  call ptr @llvm.localrecover(ptr @elsewhere, ptr %p, i32 0) ; expect: intrinsic-call
  call void @llvm.va_start(ptr %p) ; expect: intrinsic-call
  call void @llvm.stackprotector(ptr %p, ptr %p) ; expect: intrinsic-call
  call void @llvm.init.trampoline(ptr %p, ptr %p, ptr %p) ; expect: intrinsic-call
  call ptr @llvm.eh.exceptionpointer(token none) ; expect: intrinsic-call
  call void (i1, ...) @llvm.experimental.guard(i1 true) ["deopt"()]
  call void (i1, ...) @llvm.experimental.guard(i1 true) ; expect: intrinsic-call
  call i32 @llvm.callbr.landingpad(i32 0) ; expect: intrinsic-call
  call void (...) @llvm.experimental.deoptimize.isVoid() ["deopt"()] ; expect: intrinsic-call
  store i32 0, ptr %slot
  ret void
}

define void @preallocation() {
  %token = call token @llvm.call.preallocated.setup(i32 1)
  %arg = call ptr @llvm.call.preallocated.arg(token %token, i32 0) preallocated(i32)
  call ptr @llvm.call.preallocated.arg(token %token, i32 1) preallocated(i32) ; expect: intrinsic-call
  call void @llvm.call.preallocated.teardown(token none) ; expect: intrinsic-call
  call void @takes(ptr preallocated(i32) %arg) ["preallocated"(token %token)]
  ret void
}

define void @funclets(ptr %p) personality ptr @__CxxFrameHandler3 {
  invoke void @elsewhere() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller
catch:
  %pad = catchpad within %switch []
  br label %inside
inside:
  call void @llvm.objc.release(ptr %p) ["funclet"(token %pad)]
  call void @llvm.objc.release(ptr %p) ; expect: intrinsic-call
  catchret from %pad to label %after
after:
  call void @llvm.objc.release(ptr %p)
  br label %done
done:
  ret void
}
