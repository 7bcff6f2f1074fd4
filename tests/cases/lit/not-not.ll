; Expected: an error, not info. Two `not`s expect success.
; RUN: not not llvm-as %s
@x = global i32 y ; expect: error
define void @f() {
  ret void
}
