; passes: pointer-copies
define i8 @copied(ptr %object, ptr noalias %from, ptr noalias %to) {
  store ptr %object, ptr %from
  %bits.ptr = load ptr, ptr %from, align 4
  store ptr %bits.ptr, ptr %to, align 4
  %copy.ptr = load ptr, ptr %to, align 8, !noundef !0
  %copy = ptrtoint ptr %copy.ptr to i64
  %v = load i8, ptr %copy.ptr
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
