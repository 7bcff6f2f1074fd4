; passes: strip-debug
@g = global i32 0

define i32 @f(i32 %n, i1 %c) {
entry:
  %x = alloca i32
  %pair = alloca [2 x i32]
    ; both halves
  store i32 %n, ptr %x
  store i32 1, ptr %pair, !annotation !16
  %high = getelementptr i32, ptr %pair, i64 1
  store volatile i32 2, ptr %high
  br label %loop
loop:
  %v = load i32, ptr %x
  %next = add i32 %v, 1
  store i32 %next, ptr %x
  br i1 %c, label %loop, label %exit, !llvm.loop !14
exit:
  ret i32 %v
}

!llvm.module.flags = !{!3}

!3 = !{i32 2, !"Debug Info Version", i32 3}
!14 = distinct !{!14, !15}
!15 = !{!"llvm.loop.mustprogress"}
!16 = !{!"note"}
!17 = !{!"unused, and the author's own"}
