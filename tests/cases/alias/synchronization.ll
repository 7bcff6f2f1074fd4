declare void @publish(ptr)

define i32 @captured_later(ptr noalias %p) {
  call void asm sideeffect "", "~{memory}"()
  %v = load i32, ptr %p
  ; hover: it may synchronize with other code, and `%p` is captured at
  call void @publish(ptr %p)
  ret i32 %v
}

define i32 @never_captured(ptr noalias %p) {
  call void asm sideeffect "", "~{memory}"()
  %v = load i32, ptr %p
  ; hover: Nothing in this function may clobber it
  ret i32 %v
}

define i32 @no_synchronization(ptr noalias %p) {
  call void asm sideeffect "", "~{memory}"() nosync
  %v = load i32, ptr %p
  ; hover: Nothing in this function may clobber it
  call void @publish(ptr %p)
  ret i32 %v
}

define i32 @coroutine(ptr noalias %p) presplitcoroutine {
  %slot = alloca i32
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %argument = load i32, ptr %p
  ; hover: it suspends the coroutine
  %local = load i32, ptr %slot
  ; hover: Nothing in this function may clobber it
  ret i32 %argument
}
