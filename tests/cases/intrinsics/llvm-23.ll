; llvm-version: 23
declare i32 @llvm.abs.i32(i32) ; expect: intrinsic-signature
declare i8 @llvm.ctlz.i8(i8)

define void @accepted(ptr %p, i32 %n, <4 x i32> %v) {
  %deposited = call i32 @llvm.pdep.i32(i32 %n, i32 %n)
  %upgraded = call i32 @llvm.x86.bmi.pdep.32(i32 %n, i32 %n)
  %spliced = call <4 x i32> @llvm.vector.splice.left(<4 x i32> %v, <4 x i32> %v, i32 %n)
  %slot = call elementtype({ i32, [2 x i8] }) ptr @llvm.structured.alloca()
  call void @llvm.lifetime.start(ptr %slot)
  %field = call ptr (ptr, ...) @llvm.structured.gep(ptr elementtype({ i32, [2 x i8] }) %slot, i32 1, i32 %n)
  call void @llvm.assume(i1 true) ["dereferenceable_or_null"(ptr %p, i32 %n)]
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @accepted, ptr null)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  %bits = call i4 @llvm.convert.to.arbitrary.fp(float 1.0, metadata !"Float4E2M1FN", metadata !"round.tonearest", i1 false)
  ret void
}

define void @rejected(ptr %p, i32 %n, <4 x float> %v) {
  %removed = call <4 x i32> @llvm.spv.wave.ballot(i1 true) ; expect: undefined-global
  %quotient = call <4 x float> @llvm.masked.sdiv(<4 x float> %v, <4 x float> %v, <4 x i1> poison) ; expect: intrinsic-signature
  call void @llvm.assume(i1 true) ["noalias"(ptr %p)] ; expect: intrinsic-call
  call void @llvm.assume(i1 true) ["align"(ptr %p, i128 8)] ; expect: intrinsic-call
  call void @llvm.assume(i1 true) ["nonnull"(i32 %n)] ; expect: intrinsic-call
  %id = call token @llvm.coro.id(i32 0, ptr %p, ptr null, ptr null) ; expect: intrinsic-call
  %frame = call ptr @llvm.coro.begin(token none, ptr null) ; expect: intrinsic-call
  %entry = call ptr addrspace(1) @llvm.sponentry() ; expect: intrinsic-call
  %slot = call ptr @llvm.structured.alloca() ; expect: intrinsic-call
  %field = call ptr (ptr, ...) @llvm.structured.gep(ptr elementtype({ i32 }) %p, i32 1) ; expect: intrinsic-call
  %number = call float @llvm.convert.from.arbitrary.fp(i32 %n, metadata !"Float8E5M2") ; expect: intrinsic-call
  call void @llvm.amdgcn.load.to.lds(ptr %p, ptr addrspace(3) null, i32 3, i32 0, i32 0) ; expect: intrinsic-call
  ret void
}
