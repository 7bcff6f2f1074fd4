; irlens transform --passes speculate: the load must stay guarded, as %far is 4 GiB from %wide. The program exits 0.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
define i32 @f(ptr addrspace(271) %p, i1 %c) noinline {
entry:
  %wide = addrspacecast ptr addrspace(271) %p to ptr
  store i32 1, ptr %wide, align 4
  br i1 %c, label %read, label %done
read:
  %far = getelementptr i8, ptr %wide, i64 4294967296
  %v = load i32, ptr %far, align 4 ; expect: not-speculatable
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}
define i32 @main() {
  %m = call ptr @mmap(ptr null, i64 4096, i32 3, i32 98, i32 -1, i64 0)
  %p = addrspacecast ptr %m to ptr addrspace(271)
  %r = call i32 @f(ptr addrspace(271) %p, i1 false)
  ret i32 %r
}
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
