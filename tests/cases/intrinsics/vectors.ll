; llvm-version: 22
define void @shapes(<4 x i32> %v, <2 x i32> %h, <vscale x 4 x i32> %s, <4 x i1> %m, ptr %p) vscale_range(2, 4) {
  call <4 x i32> @llvm.vector.insert(<4 x i32> %v, <2 x i32> %h, i64 2)
  call <vscale x 4 x i32> @llvm.vector.insert(<vscale x 4 x i32> %s, <2 x i32> %h, i64 6)
  call <4 x i32> @llvm.vector.insert(<4 x i32> %v, <2 x i32> %h, i64 1) ; expect: intrinsic-call
  call <2 x i32> @llvm.vector.extract(<4 x i32> %v, i64 4) ; expect: intrinsic-call
  call <2 x i16> @llvm.vector.extract(<4 x i32> %v, i64 0) ; expect: intrinsic-call
  call <vscale x 4 x i32> @llvm.vector.splice.left(<vscale x 4 x i32> %s, <vscale x 4 x i32> %s, i32 7)
  call <4 x i32> @llvm.vector.splice.right(<4 x i32> %v, <4 x i32> %v, i32 4)
  call <4 x i32> @llvm.vector.splice.left(<4 x i32> %v, <4 x i32> %v, i32 4) ; expect: intrinsic-call
  call <4 x i32> @llvm.experimental.vp.splice(<4 x i32> %v, <4 x i32> %v, i32 -9, <4 x i1> %m, i32 4, i32 4) ; expect: intrinsic-call
  call i32 @llvm.vector.reduce.fmax(<4 x i32> %v) ; expect: intrinsic-call
  call ptr @llvm.vector.reduce.or(<4 x ptr> poison) ; expect: intrinsic-call
  call <4 x i1> @llvm.stepvector() ; expect: intrinsic-call
  call <4 x i8> @llvm.get.active.lane.mask(i32 0, i32 3) ; expect: intrinsic-call
  call i32 @llvm.experimental.get.vector.length(i32 9, i32 0, i1 true) ; expect: intrinsic-call
  call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> %v, <2 x i32> %h) ; expect: intrinsic-call
  call <4 x i1> @llvm.experimental.vector.match(<4 x i32> %v, <vscale x 4 x i32> %s, <4 x i1> %m) ; expect: intrinsic-call
  call <2 x i32> @llvm.matrix.multiply(<4 x i32> %v, <2 x i32> %h, i32 2, i32 2, i32 1)
  call <4 x i32> @llvm.matrix.multiply(<4 x i32> %v, <2 x i32> %h, i32 2, i32 2, i32 2) ; expect: intrinsic-call
  call <4 x i32> @llvm.matrix.transpose(<4 x i32> %v, i32 2, i32 3) ; expect: intrinsic-call
  call void @llvm.matrix.column.major.store(<4 x i32> %v, ptr %p, i64 2, i1 false, i32 2, i32 2)
  call <4 x i32> @llvm.matrix.column.major.load(ptr %p, i64 1, i1 false, i32 2, i32 2) ; expect: intrinsic-call
  call <4 x i8> @llvm.vp.trunc(<4 x i32> %v, <4 x i1> %m, i32 4)
  call <4 x i8> @llvm.vp.zext(<4 x i32> %v, <4 x i1> %m, i32 4) ; expect: intrinsic-call
  call <4 x i64> @llvm.vp.fptosi(<4 x i32> %v, <4 x i1> %m, i32 4) ; expect: intrinsic-call
  call <4 x i1> @llvm.vp.icmp(<4 x i32> %v, <4 x i32> %v, metadata !"oeq", <4 x i1> %m, i32 4) ; expect: intrinsic-call
  ret void
}
