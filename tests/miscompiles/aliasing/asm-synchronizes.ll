; unchanged by: forward-loads
; The inline assembly may synchronize, and %p is captured later.
declare void @publish(ptr)
define i32 @f(ptr noalias %p) {
  store i32 1, ptr %p
  call void asm sideeffect "", "~{memory}"()
  %v = load i32, ptr %p
  call void @publish(ptr %p)
  ret i32 %v
}
