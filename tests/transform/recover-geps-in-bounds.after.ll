; passes: recover-geps
@table = constant [2 x i32] [i32 1, i32 2]

define i32 @stack_object() {
  %slot = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %slot)
  %p = getelementptr i8, ptr %slot, i64 4
  store i32 1, ptr %p
  %v = load i32, ptr %p
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %v
}

define i32 @constant_global() {
  %p = getelementptr i8, ptr @table, i64 4
  %v = load i32, ptr %p
  ret i32 %v
}
