; passes: pointer-copies
define i8 @copied(ptr %object, ptr noalias %from, ptr noalias %to) {
  store ptr %object, ptr %from
  %bits = load i64, ptr %from
  store i64 %bits, ptr %to
  %copy = load i64, ptr %to, align 8, !noundef !0
  %again = inttoptr i64 %copy to ptr
  %v = load i8, ptr %again
  %low = trunc i64 %copy to i8
  %sum = add i8 %v, %low
  ret i8 %sum
}

; These bytes may hold an integer, whose `inttoptr` can reach any exposed object.
define ptr @unknown(ptr %from, ptr %to) {
  %bits = load i64, ptr %from
  store i64 %bits, ptr %to
  %p = inttoptr i64 %bits to ptr
  ret ptr %p
}

define ptr @overwritten(ptr %object, ptr %slot, ptr %other) {
  store ptr %object, ptr %slot
  store i64 4096, ptr %other
  %bits = load i64, ptr %slot
  %p = inttoptr i64 %bits to ptr
  ret ptr %p
}

!0 = !{}
