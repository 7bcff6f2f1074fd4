; HWASan puts a tag in the top byte of each global's address, which leaves it in its object.
target triple = "aarch64-unknown-linux"

@g.hwasan = private global [16 x i8] zeroinitializer, align 16
@g = alias i32, inttoptr (i64 add (i64 ptrtoint (ptr @g.hwasan to i64), i64 5764607523034234880) to ptr)

define void @f() {
  store i32 0, ptr @g
  %past = getelementptr i8, ptr @g, i64 16
  store i32 0, ptr %past ; expect: foreign-access
  ret void
}
