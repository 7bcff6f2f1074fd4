; passes: licm
; Two ways in need a preheader with a phi. The product leaves both loops.
define i32 @nested(i32 %0, i1 %1, ptr noalias %2, ptr noalias %3) {
  br i1 %1, label %5, label %6

5:                                                ; preds = %4
  br label %6

6:                                                ; preds = %16, %5, %4
  %7 = phi i32 [ 0, %4 ], [ 1, %5 ], [ %14, %16 ]
  br label %8

8:                                                ; preds = %8, %6
  %9 = phi i32 [ 0, %6 ], [ %14, %8 ]
  %10 = mul i32 %0, %0 ; the square
  %11 = add i32 %10, %7
  %12 = load i32, ptr %2, align 4, !noundef !0
  %13 = add i32 %11, %12
  %14 = add i32 %13, %9
  store i32 %14, ptr %3, align 4
  %15 = icmp slt i32 %14, 100
  br i1 %15, label %8, label %16

16:                                               ; preds = %8
  br i1 %1, label %6, label %17

17:                                               ; preds = %16
  ret i32 %14
}

; Only the load that is safe and unclobbered leaves, without its promise.
define void @guarded(ptr noalias align 4 dereferenceable(4) %safe, ptr noalias %unknown, ptr align 4 dereferenceable(4) %p, ptr %q, i32 %d, i1 %c) {
entry:
	br label %loop
loop:
	br i1 %c, label %body, label %exit
body:
	%a = load i32, ptr %safe, align 4, !noundef !0
	%b = load i32, ptr %unknown, align 4
	%clobbered = load i32, ptr %p, align 4
	%quotient = sdiv i32 %a, %d
	store i32 %quotient, ptr %q, align 4
	br label %loop
exit:
	ret void
}

; A block whose address is taken is renumbered everywhere.
@table = constant [1 x ptr] [ptr blockaddress(@jumps, %9)]

define i32 @jumps(i32 %0, i1 %1) {
  br label %3
3:
  %4 = add i32 %0, 1
  br i1 %1, label %3, label %5
5:
  indirectbr ptr blockaddress(@jumps, %9), [label %9]
9:
  ret i32 %4
}

!0 = !{}
