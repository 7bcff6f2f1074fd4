; unchanged by: psub,ptrtoaddr,forward-loads
; The only exposure of %hi is an operand of the subtraction, and %back accesses %hi.
define i32 @compared(ptr noalias %lo, ptr noalias %hi) {
entry:
  %hi.int = ptrtoint ptr %hi to i64
  %lo.int = ptrtoint ptr %lo to i64
  %distance = sub i64 %hi.int, %lo.int
  store i32 1, ptr %hi
  %is_adjacent = icmp eq i64 %distance, 4
  br i1 %is_adjacent, label %write, label %exit
write:
  %next = add i64 %lo.int, 4
  %back = inttoptr i64 %next to ptr
  store i32 15, ptr %back
  br label %exit
exit:
  %v = load i32, ptr %hi
  ret i32 %v
}

; The `ptrtoint` exposes %slot before the store, although it follows the `inttoptr`.
define i32 @exposed_later(ptr %out) {
  %slot = alloca i32
  %address = ptrtoaddr ptr %slot to i64
  %p = inttoptr i64 %address to ptr
  %exposed = ptrtoint ptr %slot to i64
  store i64 %exposed, ptr %out
  store i32 1, ptr %slot
  store i32 2, ptr %p
  %v = load i32, ptr %slot
  ret i32 %v
}
