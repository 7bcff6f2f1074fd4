; passes: recover-geps --assume-same-object
@grid = global [8 x [4 x i8]] zeroinitializer

; A row may lie outside the object although the sum does not, so `inbounds` goes.
define ptr @rows(i64 %x, i64 %y) {
  %c = getelementptr [4 x i8], ptr @grid, i64 %x, i64 %y
  ret ptr %c
}

define ptr @never_negative(ptr %p, i64 %x, i64 %y) {
  %c = getelementptr inbounds nuw [8 x i32], ptr %p, i64 %x, i64 %y
  ret ptr %c
}

define ptr @extended(ptr %p, i32 %x) {
  %c = getelementptr inbounds [12 x i8], ptr %p, i32 %x
  ret ptr %c
}

define ptr @may_wrap_narrowly(ptr %p, i32 %x) {
  %a = mul i32 %x, 12
  %c = getelementptr i8, ptr %p, i32 %a
  ret ptr %c
}

define ptr @one_pointer(ptr %p) {
  %q.step = getelementptr i8, ptr %p, i64 24
  %q = getelementptr i8, ptr %q.step, i64 -8
  ret ptr %q
}

; Either sum may be based on another object than that of %p.
define ptr @other_provenance(ptr %p, ptr %other, i64 %n) {
  %address = ptrtoint ptr %p to i64
  %target = ptrtoint ptr %other to i64
  %distance = sub i64 %target, %address
  %sum = add i64 %address, %distance
  %q = inttoptr i64 %sum to ptr
  %unknown = add i64 %address, %n
  %r = inttoptr i64 %unknown to ptr
  ret ptr %q
}

@lender = global i8 0

; A pointer inside a constant lends its provenance too.
define ptr @provenance_in_a_constant(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %other = extractvalue { i64 } { i64 ptrtoint (ptr @lender to i64) }, 0
  %sum = add i64 %address, %other
  %q = inttoptr i64 %sum to ptr
  ret ptr %q
}
