; llvm-version: 22
declare i32 @llvm.abs.i32(i32)

define void @f(ptr %p, i32 %n, <4 x i32> %v) {
  %ballot = call <4 x i32> @llvm.spv.wave.ballot(i1 true)
  %frame = call ptr @llvm.coro.begin(token none, ptr null)
  call void @llvm.assume(i1 true) ["noalias"(ptr %p)]
  %deposited = call i32 @llvm.pdep.i32(i32 %n, i32 %n) ; expect: undefined-global
  %spliced = call <4 x i32> @llvm.vector.splice.left(<4 x i32> %v, <4 x i32> %v, i32 %n) ; expect: intrinsic-call
  ret void
}
