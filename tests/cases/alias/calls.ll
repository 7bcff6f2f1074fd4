; What calls may do to a location.
@global = global i32 0
@table = constant i32 0
declare void @anything()
declare void @reads() memory(read)
declare void @fills(ptr captures(none)) memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.stackrestore.p0(ptr)

define void @attributes(ptr noalias %p) {
  call void @reads()
  call void @fills(ptr %p)
  %a = load i32, ptr @global
  ; hover: Nothing in this function may clobber it
  ; hover: it accesses only argument memory
  %b = load i32, ptr %p
  ; hover: The call to `@fills` on line 12: it is passed `%p`
  call void @reads() [ "state"() ]
  %c = load i32, ptr @global
  ; hover: The call to `@reads` on line 18: no `memory(...)` attribute
  %d = load i32, ptr @table
  ; hover: the memory behind `@table` is constant
  ret void
}

define void @lengths(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  %beyond = getelementptr i8, ptr %p, i64 8
  %a = load i32, ptr %beyond
  ; hover: Nothing in this function may clobber it
  fence acquire
  %b = load i32, ptr %beyond
  ; hover: other threads' writes may take effect there
  ret void
}

define void @stack(ptr %saved, i32 %n) {
  %fixed = alloca i32
  %dynamic = alloca i32, i32 %n
  call void @llvm.stackrestore.p0(ptr %saved)
  %a = load i32, ptr %fixed
  ; hover: Nothing in this function may clobber it
  %b = load i32, ptr %dynamic
  ; hover: it may deallocate or restore memory
  ret void
}
