; passes: name-values
define i32 @f(i32, i32 %1, i32 %add3) noinline optnone {
  %3 = add i32 %0, %1
  call i32 @f(i32 %3, i32 0, i32 0)
  br label %5

5:                                                ; preds = %2
  %"6" = phi i32 [ %4, %2 ]
  br label %6

  ret i32 %"6"
}

; LLVM upgrades this call to one without a result, which may have no name.
define void @old_intrinsic(i8 %0) presplitcoroutine {
  %2 = call i1 @llvm.coro.end(ptr null, i1 false)
  ret void
}

declare i1 @llvm.coro.end(ptr, i1)
