; unchanged by: forward-loads
declare ptr @malloc(i64)

; The caller receives %p at the suspension, and may write it before it resumes the coroutine.
define ptr @returned(ptr %out) presplitcoroutine {
entry:
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state, label %suspended [i8 0, label %resumed]
resumed:
  %v = load i32, ptr %p
  store i32 %v, ptr %out
  unreachable
suspended:
  ret ptr %p
}

; `noalias readonly` does not make the memory constant after the suspension.
define i32 @read_only(ptr noalias readonly %p) presplitcoroutine {
  %first = load i32, ptr %p
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %second = load i32, ptr %p
  %sum = add i32 %first, %second
  ret i32 %sum
}

; The arguments may be equal, since the ramp function accesses neither.
define i32 @equal_arguments(ptr noalias %p, ptr noalias %q) presplitcoroutine {
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
