; passes: speculate
declare i32 @pure(ptr) speculatable memory(none) nounwind willreturn

; The copy reads `%p`.
define i32 @copies(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call i32 @pure(ptr byval(i32) %p)
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}

; Returning from this call is undefined.
define i32 @never_returns(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call i32 @pure(ptr %p) noreturn
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}

declare i32 @demanding(i32 noundef) speculatable memory(none) nounwind willreturn

; `%x` may be poison where `%c` is false.
define i32 @demands(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call i32 @demanding(i32 %x)
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}
