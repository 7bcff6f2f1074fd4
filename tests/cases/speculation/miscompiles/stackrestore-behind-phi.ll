; irlens transform --passes speculate: the load must stay guarded, as both slots are gone after the stackrestore.
define i32 @f(i1 %c, i1 %small) {
entry:
  %sp = call ptr @llvm.stacksave.p0()
  br i1 %small, label %a, label %b
a:
  %x = alloca i32, i32 16
  br label %join
b:
  %y = alloca i32, i32 4096
  br label %join
join:
  %p = phi ptr [ %x, %a ], [ %y, %b ]
  call void @llvm.stackrestore.p0(ptr %sp)
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %p, align 4 ; expect: not-speculatable
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %join ]
  ret i32 %r
}
