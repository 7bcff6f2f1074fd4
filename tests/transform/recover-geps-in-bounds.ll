; passes: recover-geps
@table = constant [2 x i32] [i32 1, i32 2]

define i32 @stack_object() {
  %slot = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %slot)
  %address = ptrtoint ptr %slot to i64
  %sum = add i64 %address, 4
  %p = inttoptr i64 %sum to ptr
  store i32 1, ptr %p
  %v = load i32, ptr %p
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %v
}

define i32 @constant_global() {
  %address = ptrtoint ptr @table to i64
  %sum = add i64 %address, 4
  %p = inttoptr i64 %sum to ptr
  %v = load i32, ptr %p
  ret i32 %v
}
