; The producer extends the range down to LLVM 18, and no further.
@g = global [2 x ptr] zeroinitializer
@table = global ptr getelementptr ([2 x ptr], ptr @g, i32 0, inrange i32 1)
@widened = global i128 zext (i64 ptrtoint (ptr @g to i64) to i128) ; expect: unsupported-syntax
declare void @later(ptr captures(none)) ; expect: newer-syntax

!llvm.ident = !{!0}
!0 = !{!"clang version 18.1.8"}
