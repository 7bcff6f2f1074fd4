; passes: dce
@g = global i32 0

declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @may_hang(i32) memory(none) nounwind

define i32 @f(i32 %n, i1 %c) {
entry:
  ; this comment stays
  %hangs = call i32 @may_hang(i32 %n)
  %volatile = load volatile i32, ptr @g
  br label %loop
  ; so does this one

loop:                                             ; preds = %loop, %entry
  br i1 %c, label %loop, label %exit

exit:                                             ; preds = %loop
  %result = phi i32 [ %n, %loop ]
  ret i32 %result
}

; An unnamed result takes the number after the last one that is left.
define i32 @hidden(i32) {
  call i32 @may_hang(i32 %0)
  ret i32 %2
}

define void @one_line(i32 %n) { ret void }

define void @untouched(i32 %n) noinline optnone {
  %a = add i32 %n, 1
  ret void
}

