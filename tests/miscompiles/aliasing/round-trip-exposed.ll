; unchanged by: recover-geps,forward-loads
; %back may access any exposed object. The program exits with 15.
@area = global [2 x i32] zeroinitializer
define i32 @poke(ptr noalias %lo, ptr noalias %hi) noinline {
entry:
  %hi.int = ptrtoint ptr %hi to i64
  %lo.int = ptrtoint ptr %lo to i64
  %next = add i64 %lo.int, 4
  store i32 1, ptr %hi
  %touching = icmp eq i64 %next, %hi.int
  br i1 %touching, label %write, label %out
write:
  %back = inttoptr i64 %next to ptr
  store i32 15, ptr %back
  br label %out
out:
  %v = load i32, ptr %hi
  ret i32 %v
}
define i32 @main() {
  %r = call i32 @poke(ptr @area, ptr getelementptr (i8, ptr @area, i64 4))
  ret i32 %r
}
