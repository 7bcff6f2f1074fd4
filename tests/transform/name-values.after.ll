; passes: name-values
define i32 @f(i32 %arg0, i32 %arg1, i32 %add3) noinline optnone {
entry:
  %add3.1 = add i32 %arg0, %arg1
  %call4 = call i32 @f(i32 %add3.1, i32 0, i32 0)
  br label %bb5

bb5:                                              ; preds = %entry
  %"6" = phi i32 [ %call4, %entry ]
  br label %bb6

bb6:
  ret i32 %"6"
}

; LLVM upgrades this call to one without a result, which may have no name.
define void @old_intrinsic(i8 %arg0) presplitcoroutine {
entry:
  %0 = call i1 @llvm.coro.end(ptr null, i1 false)
  ret void
}

declare i1 @llvm.coro.end(ptr, i1)
