%barrier = type target("amdgcn.named.barrier", 0)
%holder = type { i32, [2 x %barrier] }

@barriers = external global %holder
@event = global target("spirv.Event") zeroinitializer
@nested = global { target("spirv.Image", void, 1) } zeroinitializer
@image = global target("spirv.Image", void, 1) zeroinitializer ; expect: target-type
@unknown = external global target("acme.widget") ; expect: target-type
@local = external global [2 x target("llvm.test.vectorelement")] ; expect: target-type

declare void @takes(target("acme.widget", float, 7))
declare void @a(target("aarch64.svcount", 3)) ; expect: target-type
declare void @b(target("riscv.vector.tuple", 2)) ; expect: target-type
declare void @c(target("amdgcn.named.barrier", i32, 0)) ; expect: target-type
declare void @d(ptr byval(%holder)) ; expect: target-type

define void @stack() {
  %count = alloca target("aarch64.svcount")
  %tuple = alloca target("riscv.vector.tuple", <vscale x 8 x i8>, 2)
  %held = alloca %holder ; expect: target-type
  %padding = alloca target("dx.Padding", 4) ; expect: target-type
  call void @takes(target("acme.widget", float, 7) poison)
  call void @takes(target("acme.widget", float, 7) zeroinitializer) ; expect: target-type
  ret void
}
