; llvm-version: 16
; Rules that later releases added are no errors here.
declare void @llvm.amdgcn.init.exec.from.input(i32, i32 immarg)
declare <2 x i8> @llvm.vector.splice.v2i8(<2 x i8>, <2 x i8>, i32)

define <2 x i8> @f(<2 x i8> %v) {
  call void @llvm.amdgcn.init.exec.from.input(i32 0, i32 0)
  %spliced = call <2 x i8> @llvm.vector.splice.v2i8(<2 x i8> %v, <2 x i8> %v, i32 -3)
  ret <2 x i8> %spliced
}
