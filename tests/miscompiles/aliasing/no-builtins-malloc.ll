; unchanged by: forward-loads
; "no-builtins" makes @malloc an ordinary function.
@used = global i64 0
define i64 @f() "no-builtins" {
  store i64 0, ptr @used
  %p = call ptr @malloc(i64 16)
  %v = load i64, ptr @used
  ret i64 %v
}
declare ptr @malloc(i64)
