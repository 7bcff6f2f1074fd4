; unchanged by: recover-geps
@mutable = global [2 x i32] zeroinitializer

define i32 @past_the_end() {
  %slot = alloca [2 x i32]
  %address = ptrtoint ptr %slot to i64
  %sum = add i64 %address, 8
  %p = inttoptr i64 %sum to ptr
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @moved_afterwards(i64 %offset) {
  %slot = alloca [2 x i32]
  %address = ptrtoint ptr %slot to i64
  %p = inttoptr i64 %address to ptr
  %q = getelementptr i8, ptr %p, i64 %offset
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @after_lifetime() {
  %slot = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %slot)
  %address = ptrtoint ptr %slot to i64
  call void @llvm.lifetime.end.p0(ptr %slot)
  %p = inttoptr i64 %address to ptr
  %v = load i32, ptr %p
  ret i32 %v
}

; %p may take the provenance of %argument, which may point into @mutable.
define i32 @noalias_provenance(ptr noalias %argument, ptr %out) {
  %exposed = ptrtoint ptr %argument to i64
  store i64 %exposed, ptr %out
  store i32 1, ptr %argument
  %address = ptrtoint ptr @mutable to i64
  %p = inttoptr i64 %address to ptr
  %v = load i32, ptr %p
  ret i32 %v
}
