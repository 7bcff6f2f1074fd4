; passes: renumber
; llvm-version: 22
@resume = global ptr blockaddress(@gaps, %4)

define i32 @gaps(i32 %0, i1 %named) noinline optnone {
  %2 = add i32 %0, 1 ; %9 in prose stays
  br i1 %named, label %3, label %4

3:                                                ; preds = %1
  br label %4

4:                                                ; preds = %1, %3
  %5 = phi i32 [ %2, %1 ], [ 0, %3 ]
  ret i32 %5
  uselistorder label %4, { 1, 2, 0 }
}

; The first %3 is new, and the second %4, which is also a label's number.
define i32 @inserted(i32 %0) {
  %2 = add i32 %0, 1
  %3 = mul i32 %2, 7
  %4 = sub i32 %3, %2
  %5 = xor i32 %4, 1
  br label %6

6:                                                ; preds = %1
  %7 = add i32 %5, %4
  ret i32 %7
}

; The repeated %3 does not reach the last block.
define i32 @in_one_arm(i32 %0, i1 %1) {
  %3 = add i32 %0, 1
  br i1 %1, label %4, label %6
4:
  %5 = mul i32 %3, 2
  ret i32 %5
6:
  ret i32 %3
}

; The call took the number that the next line has.
define i32 @unnamed_call(i32 %0) {
  call i32 @unnamed_call(i32 0)
  %3 = add i32 %0, 1
  ret i32 %3
}
