; passes: dce
@g = global i32 0

declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @may_hang(i32) memory(none) nounwind

define i32 @f(i32 %n, i1 %c) {
entry:
  %unused = load i32, ptr @g ; this comment stays
  %chain = call i32 @pure(i32 %unused)
  %hangs = call i32 @may_hang(i32 %n)
  %volatile = load volatile i32, ptr @g
  br label %loop

orphan:                                           ; No predecessors!
  %lost = add i32 %n, 1
  switch i32 %n, label %loop [ ; so does this one
    i32 0, label %exit
  ]

loop:                                             ; preds = %loop, %orphan, %entry
  %cycle = phi i32 [ 0, %entry ], [ 1, %orphan ], [ %step, %loop ]
  %step = add i32 %cycle, 1
  br i1 %c, label %loop, label %exit

exit:                                             ; preds = %loop, %orphan
  %result = phi i32 [ %lost, %orphan ], [ %n, %loop ]
  ret i32 %result
  uselistorder i32 %n, { 1, 0, 2, 3 }
}

; An unnamed result takes the number after the last one that is left.
define i32 @hidden(i32) {
  %2 = add i32 %0, 1
  call i32 @may_hang(i32 %0)
  ret i32 %3
}

define void @one_line(i32 %n) { %a = add i32 %n, 1 %b = add i32 %a, 1 ret void }

define void @untouched(i32 %n) noinline optnone {
  %a = add i32 %n, 1
  ret void
}

uselistorder ptr @g, { 1, 0 }
