; Each unfinished line gives one error, and leaves its neighbours and its own name usable.
declare i32 @take(i32, ptr)

define i32 @lines(i32 %n, ptr %p) {
entry:
  %a = add i32 %n, ; expect: error
  %b = ; expect: error
  %c = load i32, ptr %p, ; expect: error
  store i32 %a, ptr %p
  %d = call i32 @take(i32 %b, ; expect: error
  %e = lod i32, ptr %p ; expect: error
  %f = load i32, ptr %p align 4 ; expect: error
  %g = icmp lt i32 %c, %d ; expect: error
  br i1 %g, label %next, ; expect: error
next:
  %h = add i32 %e, %f
  ret i32 %h
}

define i32 @header(i32 %first i32 %second) { ; expect: error
  %sum = add i32 %first, %second
  ret i32 %sum
}

defnie i32 @misspelled() { ; expect: error
  %r = call i32 @header(i32 1, i32 2)
  ret i32 %r
}

define void @no_brace() {
  ret void ; expect: error

@unclosed = constant [2 x i8] c"a ; expect: error
@closed = constant [2 x i8] c"b\00"
@user = global ptr @unclosed

define void @no_terminator() {
first:
  %x = add i8 1, 2
second: ; expect: error
  ret void
}
