; irlens transform --passes speculate: under LLVM 23 the load must stay guarded, as @release may free %p. The program exits 0.
define i1 @release(ptr %p) noinline {
  call void @free(ptr %p)
  ret i1 true
}
define i32 @f(ptr align 4 dereferenceable(4) %p) noinline {
entry:
  %gone = call i1 @release(ptr %p)
  br i1 %gone, label %done, label %alive
alive:
  %v = load i32, ptr %p, align 4 ; expect: not-speculatable
  br label %done
done:
  %r = phi i32 [ %v, %alive ], [ 0, %entry ]
  ret i32 %r
}
define i32 @main() {
  %p = call ptr @malloc(i64 1000000)
  %r = call i32 @f(ptr %p)
  ret i32 %r
}
declare ptr @malloc(i64)
declare void @free(ptr)
