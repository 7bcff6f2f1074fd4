define void @processors(ptr %p) {
  call i64 @llvm.aarch64.ldxr(ptr elementtype(i32) %p)
  call i64 @llvm.aarch64.ldxr(ptr %p) ; expect: intrinsic-call
  call i32 @llvm.arm.strex(i32 0, ptr %p) ; expect: intrinsic-call
  call void @llvm.aarch64.prefetch(ptr %p, i32 0, i32 4, i32 0, i32 1) ; expect: intrinsic-call
  call void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 32)
  call void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 33) ; expect: intrinsic-call
  ret void
}

define amdgpu_gfx_whole_wave void @wave(i1 %active, i32 inreg %n) {
  ret void
}

define amdgpu_cs void @shader(i32 inreg %scalar, i32 %vector, ptr addrspace(3) %local, <4 x i32> %a, <4 x float> %c) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %scalar, i32 0)
  call void @llvm.amdgcn.init.exec.from.input(i32 %vector, i32 0) ; expect: intrinsic-call
  call i32 @llvm.amdgcn.set.inactive.chain.arg(i32 0, i32 %vector) ; expect: intrinsic-call
  call void @llvm.amdgcn.s.prefetch.data(ptr addrspace(3) %local, i32 0) ; expect: intrinsic-call
  call void (ptr, ...) @llvm.amdgcn.call.whole.wave(ptr @wave, i32 inreg 1)
  call void (ptr, ...) @llvm.amdgcn.call.whole.wave(ptr @wave, i32 1) ; expect: intrinsic-call
  call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<4 x i32> %a, <4 x i32> %a, <4 x float> %c, i32 4, i32 4, i32 0, i32 0, i32 0, i32 0)
  call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<4 x i32> %a, <4 x i32> %a, <4 x float> %c, i32 4, i32 2, i32 0, i32 0, i32 0, i32 0) ; expect: intrinsic-call
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr null, i32 -1, i32 inreg 0, i32 0, i32 0) ; expect: intrinsic-call
  ret void
}
