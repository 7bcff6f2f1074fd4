; passes: forward-loads
@table = constant { i8, [2 x i32] } { i8 1, [2 x i32] [i32 10, i32 20] }
@replaceable = weak constant i32 1

declare void @unknown()

define i32 @across(ptr %p, i64 %i, i1 %c) {
entry:
  %private = alloca [8 x i32]
  %first = getelementptr i32, ptr %private, i64 %i
  store i32 5, ptr %first
  br i1 %c, label %call, label %exit
call:
  call void @unknown()
  store i32 6, ptr %p
  br label %exit
exit:
  %again = getelementptr inbounds i32, ptr %private, i64 %i
  %v = load i32, ptr %again
  %bits = load float, ptr %again
  ret i32 %v
}

; The first load must not make the second one's users meet poison.
define i32 @twice(ptr %p) {
  %a = load i32, ptr %p, !range !0
  %b = load i32, ptr %p
  %constant = load i32, ptr getelementptr (i8, ptr @table, i64 8)
  %sum = add i32 %b, %constant
  ret i32 %sum
}

; Nothing here may be forwarded.
define void @stays(ptr %p, ptr %q, i1 %c) {
entry:
  store i32 1, ptr %p
  store i32 2, ptr %q
  %aliased = load i32, ptr %p
  call void @unknown()
  %called = load i32, ptr %p
  %volatile = load volatile i32, ptr %p
  fence acquire
  %fenced = load i32, ptr %p
  %weak = load i32, ptr @replaceable
  store ptr %p, ptr %q
  %punned = load i64, ptr %q
  store i32 3, ptr %p
  br label %loop
loop:
  %carried = load i32, ptr %p
  store i32 4, ptr %p
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; The end of one object may equal the start of another, and still be no pointer to it.
define i8 @equal_pointers(ptr noalias %a, ptr noalias %b) {
entry:
  %end = getelementptr i8, ptr %a, i64 1
  %same = icmp eq ptr %end, %b
  br i1 %same, label %then, label %exit
then:
  store i8 1, ptr %b
  %v = load i8, ptr %end
  ret i8 %v
exit:
  ret i8 0
}

!0 = !{i32 0, i32 2}
