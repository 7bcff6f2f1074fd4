; passes: dce
declare ptr @malloc(i64)

define void @freestanding() "no-builtins" {
  %kept = call ptr @malloc(i64 1)
  ret void
}

define void @own_malloc() "no-builtin-malloc" {
  %kept = call ptr @malloc(i64 1)
  ret void
}

define void @own_free() "no-builtin-free" {
  %unused = call ptr @malloc(i64 1)
  ret void
}
