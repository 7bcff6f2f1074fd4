; passes: forward-loads
@used = global i64 0
declare ptr @malloc(i64)

; `@malloc` is an ordinary function in these three, so it may write `@used`.
define i64 @no_builtins() "no-builtins" {
  store i64 0, ptr @used
  %p = call ptr @malloc(i64 16)
  %v = load i64, ptr @used
  ret i64 %v
}

define i64 @no_builtin_malloc() #0 {
  store i64 0, ptr @used
  %p = call ptr @malloc(i64 16) builtin
  %v = load i64, ptr @used
  ret i64 %v
}

define i64 @nobuiltin_call() {
  store i64 0, ptr @used
  %p = call ptr @malloc(i64 16) nobuiltin
  %v = load i64, ptr @used
  ret i64 %v
}

; The results of an ordinary function may be equal.
define i8 @results_may_alias() "no-builtins" {
  %a = call ptr @malloc(i64 1)
  %b = call ptr @malloc(i64 1)
  store i8 1, ptr %a
  store i8 2, ptr %b
  %v = load i8, ptr %a
  ret i8 %v
}

define i64 @other_builtin_disabled() #0 {
  store i64 0, ptr @used
  %q = call ptr @calloc(i64 1, i64 16)
  %forwarded = load i64, ptr @used
  ret i64 %forwarded
}

declare ptr @calloc(i64, i64)
attributes #0 = { "no-builtin-malloc" }
