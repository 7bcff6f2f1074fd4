; passes: psub
define i64 @one_object(ptr %p, i64 %n) {
  %end = getelementptr i8, ptr %p, i64 %n
  %b = ptrtoint ptr %p to i64
  %d = call i64 @llvm.psub.i64.p0.p0(ptr %end, ptr %p) ; the length
  call void @use(i64 %b)
  ret i64 %d
}

declare i64 @llvm.psub.i64.p0.p0(ptr, ptr)

define i64 @two_arguments(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %a, %b
  ret i64 %d
}

define i1 @only_compared(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %a, %b
  %near = icmp ult i64 %d, 16
  ret i1 %near
}

define ptr @rebuilds_a_pointer(ptr %p, i64 %base) {
  %end = getelementptr i8, ptr %p, i64 8
  %a = ptrtoint ptr %end to i64
  %b = ptrtoint ptr %p to i64
  %d = sub i64 %a, %b
  %sum = add i64 %base, %d
  %q = inttoptr i64 %sum to ptr
  ret ptr %q
}

; Only one choice is made from an integer. The other lies in another object than %two.
define i64 @sometimes_from_an_integer(i1 %c) {
  %one = alloca i8
  %two = alloca i8
  %address = ptrtoint ptr %one to i64
  %again = inttoptr i64 %address to ptr
  %p = select i1 %c, ptr %one, ptr %again
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %two to i64
  %d = sub i64 %a, %b
  ret i64 %d
}

; Each trip has an object of its own.
define void @allocated_in_a_loop() {
entry:
  br label %loop
loop:
  %last = phi ptr [ undef, %entry ], [ %new, %loop ]
  %new = alloca i8
  %a = ptrtoint ptr %new to i64
  %b = ptrtoint ptr %last to i64
  %d = sub i64 %a, %b
  call void @use(i64 %d)
  br label %loop
}

declare void @use(i64)
