; passes: speculate
; A diamond goes, and its names and comments stay.
define i32 @diamond(i1 %c, i32 %a, ptr align 4 dereferenceable(4) %p) {
entry:
  br i1 %c, label %then, label %else, !prof !2

then:                                             ; preds = %entry
  %sum = add nsw i32 %a, 1 ; one more
  br label %merge

else:                                             ; preds = %entry
  ; read it
  %old = load i32, ptr %p, align 4, !noundef !0, !range !1, !invariant.load !0
  br label %merge

merge:                                            ; preds = %else, %then
  %result = phi i32 [ %sum, %then ], [ %old, %else ] ; the answer
  %same = phi i32 [ %a, %then ], [ %a, %else ]
  %total = add i32 %result, %same
  ret i32 %total
}

; A nest with one merge, which another edge keeps open.
define i32 @nest(i32 %0, i1 %1, i1 %2) {
  switch i32 %0, label %4 [ i32 7, label %10 ]

4:                                                ; preds = %3
  br i1 %1, label %5, label %10

5:                                                ; preds = %4
  %6 = mul i32 %0, 3
  br i1 %2, label %7, label %9

7:                                                ; preds = %5
  %8 = call noundef i32 @llvm.abs.i32(i32 noundef %6, i1 false)
  br label %10

9:                                                ; preds = %5
  br label %10

10:                                               ; preds = %9, %7, %4, %3
  %11 = phi i32 [ %8, %7 ], [ 1, %3 ], [ 2, %4 ], [ %6, %9 ]
  ret i32 %11
}

; The index is in bounds only once it cannot be poison.
define i8 @frozen(i1 %c, i64 %i, ptr dereferenceable(4) %p) {
entry:
  br i1 %c, label %then, label %merge
then:
  %low = and i64 %i, 3
  %q = getelementptr i8, ptr %p, i64 %low
  %v = load i8, ptr %q
  br label %merge
merge:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; None of these may run unguarded.
define i32 @stays(i1 %c, i32 %a, i32 %b, ptr %p) {
entry:
  br i1 %c, label %divide, label %second
divide:
  %quotient = udiv i32 %a, %b
  br label %second
second:
  %x = phi i32 [ %quotient, %divide ], [ 0, %entry ]
  br i1 %c, label %read, label %third
read:
  %v = load i32, ptr %p
  br label %third
third:
  %y = phi i32 [ %v, %read ], [ %x, %second ]
  br i1 %c, label %write, label %exit
write:
  store i32 %y, ptr %p
  br label %exit
exit:
  ret i32 %y
}

define ptr @address_taken(i1 %c) {
entry:
  br i1 %c, label %arm, label %exit
arm:
  br label %exit
exit:
  ret ptr blockaddress(@address_taken, %arm)
}

declare i32 @llvm.abs.i32(i32, i1)

!0 = !{}
!1 = !{i32 0, i32 10}
!2 = !{!"branch_weights", i32 1, i32 2}
