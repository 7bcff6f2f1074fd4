; passes: forward-loads
@exported = constant i32 1
@local = dso_local constant i32 2
declare void @jump_back()

; Another library may supply `@exported`.
define i32 @interposed() {
  %a = load i32, ptr @exported
  %b = load i32, ptr @local
  %sum = add i32 %a, %b
  ret i32 %sum
}

; Another library may supply `@alias` too, and point it at `@other`.
@target = dso_local global i32 0
@other = dso_local global i32 0
@alias = alias i32, ptr @target
define i32 @interposed_alias() {
  store i32 1, ptr @other
  store i32 2, ptr @alias
  %seen = load i32, ptr @other
  ret i32 %seen
}

; The second return sees the later store.
define i32 @returns_twice(ptr %buffer) {
  %slot = alloca i32
  store i32 1, ptr %slot
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  %seen = load i32, ptr %slot
  store volatile i32 2, ptr %slot
  call void @jump_back()
  ret i32 %seen
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
