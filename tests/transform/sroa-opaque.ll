; passes: sroa
define opaque("spirv.Event") @promoted(i1 %c, opaque("spirv.Event") %event) {
entry:
  %slot = alloca { i32, opaque("spirv.Event") }
  %field = getelementptr { i32, opaque("spirv.Event") }, ptr %slot, i32 0, i32 1
  store opaque("spirv.Event") zeroinitializer, ptr %field
  br i1 %c, label %set, label %exit
set:
  store opaque("spirv.Event") %event, ptr %field
  br label %exit
exit:
  %v = load opaque("spirv.Event"), ptr %field
  ret opaque("spirv.Event") %v
}

define ptr @never_punned(target("spirv.Event") %event) {
  %slot = alloca target("spirv.Event")
  store target("spirv.Event") %event, ptr %slot
  %v = load ptr, ptr %slot
  ret ptr %v
}

; A token-like type may not stand in a phi.
define void @no_phi(i1 %c, ptr %p) {
entry:
  %slot = alloca target("dx.Handle")
  br i1 %c, label %set, label %exit
set:
  %handle = load target("dx.Handle"), ptr %p
  store target("dx.Handle") %handle, ptr %slot
  br label %exit
exit:
  %v = load target("dx.Handle"), ptr %slot
  store target("dx.Handle") %v, ptr %p
  ret void
}
