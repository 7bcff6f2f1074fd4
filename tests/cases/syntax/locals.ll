; Local names, numbers and written types.
define i32 @undefined(i32 %count) {
  %a = add i32 %cuont, 1 ; expect: error
  %b = add i32 %cuont, %a
  ret i32 %b
}

define void @missing_label() {
  br label %exit ; expect: error
}

define i32 @twice(i32 %n) {
  %a = add i32 %n, 1
  %a = add i32 %n, 2 ; expect: error
  ret i32 %a
}

define i32 @falling(i32 %n) {
  %7 = add i32 %n, 1
  %5 = add i32 %7, 1 ; expect: error
  %6 = add i32 %5, 1
  ret i32 %6
}

define i32 @entry_block_takes_a_number(i32 %0) {
  %1 = add i32 %0, 1 ; expect: error
  %2 = add i32 %1, 1
  ret i32 %2
}

define i64 @early_use(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ] ; expect: error
  %next = add i32 %n, 1
  br label %loop
}

define void @named_store(ptr %p) {
  %done = store i8 0, ptr %p ; expect: error
  ret void
}

define void @value_as_block(i32 %n) {
  br label %n ; expect: error
}

define void @local_in_constant(i32 %n, ptr %p) {
  store { i32 } { i32 %n }, ptr %p ; expect: error
  ret void
}

define i64 @one_wrong_type(i32 %a, i32 %b) {
entry:
  %sum = add i64 %a, %b ; expect: error
  br label %exit
exit:
exit: ; expect: error
  ret i64 %sum
}

; A name in quotes is the same name, and an empty one is none.
define i8 @spellings(i8 %"a", i8 %"") {
  %"b\20c" = add i8 %a, %0
  ret i8 %"b c"
}
