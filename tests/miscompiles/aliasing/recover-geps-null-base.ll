; unchanged by: recover-geps
; %base may be null. The program exits with 7.
define internal void @fill(ptr %base) {
entry:
  br label %loop
loop:
  %offset = phi i64 [ 268435456, %entry ], [ %next, %loop ]
  %i = ptrtoint ptr %base to i64
  %j = add i64 %i, %offset
  %p = inttoptr i64 %j to ptr
  store i32 7, ptr %p
  %next = add i64 %offset, 8
  %more = icmp ult i64 %next, 268439552
  br i1 %more, label %loop, label %done
done:
  ret void
}
define i32 @main() {
  %m = call ptr @mmap(ptr inttoptr (i64 268435456 to ptr), i64 4096, i32 3, i32 1048610, i32 -1, i64 0)
  call void @fill(ptr null)
  %v = load i32, ptr %m
  ret i32 %v
}
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
