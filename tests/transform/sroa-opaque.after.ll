; passes: sroa
define opaque("spirv.Event") @promoted(i1 %c, opaque("spirv.Event") %event) {
entry:
  br i1 %c, label %set, label %exit
set:
  br label %exit
exit:
  %slot.phi = phi opaque("spirv.Event") [ zeroinitializer, %entry ], [ %event, %set ]
  ret opaque("spirv.Event") %slot.phi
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
