; passes: renumber
; llvm-version: 22
@resume = global ptr blockaddress(@gaps, %20)

define i32 @gaps(i32 %5, i1 %named) noinline optnone {
  %9 = add i32 %5, 1 ; %9 in prose stays
  br i1 %named, label %12, label %20

12:                                               ; preds = %6
  br label %20

20:                                               ; preds = %6, %12
  %21 = phi i32 [ %9, %6 ], [ 0, %12 ]
  ret i32 %21
  uselistorder label %20, { 1, 2, 0 }
}

; The first %3 is new, and the second %4, which is also a label's number.
define i32 @inserted(i32 %0) {
  %2 = add i32 %0, 1
  %3 = mul i32 %2, 7
  %3 = sub i32 %3, %2
  %4 = xor i32 %3, 1
  br label %4

4:                                                ; preds = %1
  %5 = add i32 %4, %3
  ret i32 %5
}

; The repeated %3 does not reach the last block.
define i32 @in_one_arm(i32 %0, i1 %1) {
  %3 = add i32 %0, 1
  br i1 %1, label %4, label %5
4:
  %3 = mul i32 %3, 2
  ret i32 %3
5:
  ret i32 %3
}

; The call took the number that the next line has.
define i32 @unnamed_call(i32 %0) {
  call i32 @unnamed_call(i32 0)
  %2 = add i32 %0, 1
  ret i32 %2
}
