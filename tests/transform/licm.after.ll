; passes: licm
; Two ways in need a preheader with a phi. The product leaves both loops.
define i32 @nested(i32 %0, i1 %1, ptr noalias %2, ptr noalias %3) {
  br i1 %1, label %5, label %preheader

5:                                                ; preds = %4
  br label %preheader

preheader:                                        ; preds = %5, %4
  %start = phi i32 [ 0, %4 ], [ 1, %5 ]
  %6 = mul i32 %0, %0 ; the square
  %7 = load i32, ptr %2, align 4, !noundef !0
  br label %8

8:                                                ; preds = %16, %preheader
  %9 = phi i32 [ %start, %preheader ], [ %14, %16 ]
  %10 = add i32 %6, %9
  %11 = add i32 %10, %7
  br label %12

12:                                               ; preds = %12, %8
  %13 = phi i32 [ 0, %8 ], [ %14, %12 ]
  %14 = add i32 %11, %13
  store i32 %14, ptr %3, align 4
  %15 = icmp slt i32 %14, 100
  br i1 %15, label %12, label %16

16:                                               ; preds = %12
  br i1 %1, label %8, label %17

17:                                               ; preds = %16
  ret i32 %14
}

; Only the load that is safe and unclobbered leaves, without its promise.
define void @guarded(ptr noalias align 4 dereferenceable(4) %safe, ptr noalias %unknown, ptr align 4 dereferenceable(4) %p, ptr %q, i32 %d, i1 %c) {
entry:
	%a = load i32, ptr %safe, align 4
	br label %loop
loop:
	br i1 %c, label %body, label %exit
body:
	%b = load i32, ptr %unknown, align 4
	%clobbered = load i32, ptr %p, align 4
	%quotient = sdiv i32 %a, %d
	store i32 %quotient, ptr %q, align 4
	br label %loop
exit:
	ret void
}

; A block whose address is taken is renumbered everywhere.
@table = constant [1 x ptr] [ptr blockaddress(@jumps, %6)]

define i32 @jumps(i32 %0, i1 %1) {
  %3 = add i32 %0, 1
  br label %4
4:
  br i1 %1, label %4, label %5
5:
  indirectbr ptr blockaddress(@jumps, %6), [label %6]
6:
  ret i32 %3
}

!0 = !{}
