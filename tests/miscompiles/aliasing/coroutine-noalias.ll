; unchanged by: forward-loads
; The caller writes %x during the suspension. The program exits with 2.
@seen = global i32 0
define ptr @co(ptr noalias %p) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %h = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %first = load i32, ptr %p
  store i32 %first, ptr @seen
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [i8 0, label %resumed
                            i8 1, label %cleanup]
resumed:
  %second = load i32, ptr %p
  store i32 %second, ptr @seen
  br label %cleanup
cleanup:
  %old = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %old)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}
declare ptr @malloc(i64)
declare void @free(ptr)
define i32 @main() {
  %x = alloca i32
  store i32 1, ptr %x
  %h = call ptr @co(ptr %x)
  store i32 2, ptr %x
  call void @llvm.coro.resume(ptr %h)
  %r = load i32, ptr @seen
  ret i32 %r
}
