; unchanged by: forward-loads,licm
; Returning %p captures it, so the inline assembly may write it in each iteration.
declare ptr @malloc(i64)
define ptr @f() {
entry:
  %p = call ptr @malloc(i64 4)
  store i32 0, ptr %p
  br label %loop
loop:
  call void asm sideeffect "", "~{memory}"()
  %v = load i32, ptr %p
  %is_zero = icmp eq i32 %v, 0
  br i1 %is_zero, label %loop, label %exit
exit:
  ret ptr %p
}
