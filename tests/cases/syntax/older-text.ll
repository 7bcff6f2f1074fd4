; Text that LLVM once read. Each message says what replaced it.
@g = global i32 0
@product = global i32 mul (i32 2, i32 3) ; expect: error
@old_alias = alias i32* @g ; expect: error
@hidden = linker_private global i32 0 ; expect: error
declare void @by_value(i32* byval) ; expect: error
declare void @mmx(x86_mmx) ; expect: error
declare void @twice_over(ptr*) ; expect: error

define i32 @untyped(i32* %p) {
  %q = getelementptr i32* %p, i32 1 ; expect: error
  %v = load i32* %q ; expect: error
  ret i32 %v
}

!0 = metadata !{} ; expect: error
