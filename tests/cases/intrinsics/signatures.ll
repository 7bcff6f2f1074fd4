%pair = type { i32, i1 }
declare i32 @llvm.ctpop.i32(i32)
; LLVM looks at a declaration only when it is called.
declare float @llvm.bswap.f32(float)
declare void @llvm.of.our.own(i32 immarg range(i32 0, 4))

define void @current(i32 %n, float %x, <4 x i32> %v, <4 x i1> %m, ptr %p, <4 x ptr> %ps, i1 %b) {
  call i32 @llvm.abs(i32 %n, i1 false)
  call i32 @llvm.abs.i64(i32 %n, i1 false)
  call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %n, i32 %n)
  call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %ps, <4 x i1> %m, <4 x i32> %v)
  call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v)
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 0, i32 0, i32 %n)
  call void @llvm.of.our.own(i32 add (i32 1, i32 2))
  call i32 @llvm.smax.i32(i32 %n) ; expect: intrinsic-signature
  call i64 @llvm.smin.i32(i32 %n, i32 %n) ; expect: intrinsic-signature
  call float @llvm.umax.f32(float %x, float %x) ; expect: intrinsic-signature
  call { i32, i8 } @llvm.ssub.with.overflow.i32(i32 %n, i32 %n) ; expect: intrinsic-signature
  call i8 @llvm.vector.reduce.or.v4i32(<4 x i32> %v) ; expect: intrinsic-signature
  call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i1 %b, <4 x i32> %v) ; expect: intrinsic-signature
  call void (...) @llvm.trap() ; expect: intrinsic-signature
  call i64 @llvm.ctpop.i32(i64 0) ; expect: intrinsic-signature
  call i32 @llvm.ctlz.i32(i32 %n, i1 %b) ; expect: intrinsic-call
  call i32 @llvm.fshl.i32(i32 %n, i32 %n, i32 immarg 1) ; expect: intrinsic-call
  call void @llvm.of.our.own(i32 %n) ; expect: intrinsic-call
  call void @llvm.of.our.own(i32 4) ; expect: intrinsic-call
  call void @llvm.of.our.own(i32 ptrtoint (ptr @current to i32)) ; expect: intrinsic-call
  ret void
}

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare i32 @llvm.nvvm.atomic.load.add.f32.p0(ptr, float)
declare i32 @llvm.cttz.i32(i32)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1)
declare %pair @llvm.uadd.with.overflow.i32(i32, i32)
declare i32 @llvm.experimental.vector.reduce.xor.v4i32(<4 x i32>)
declare <4 x i32> @llvm.x86.sse41.pmaxsd(<4 x i32>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, i32, <4 x i1>)
declare <4 x i32> @llvm.vector.splice.v4i32(<4 x i32>, <4 x i32>, i32)

define void @upgraded(i32 %n, <4 x i32> %v, <4 x i1> %m, i8* %p) {
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %p, i8* %p, i64 0, i32 1, i1 false)
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %p)
  call void @llvm.lifetime.start.p0i8(i64 4) ; expect: intrinsic-signature
  call i32 @llvm.nvvm.abs.i(i32 %n)
  call float @llvm.nvvm.atomic.load.add.f32.p0(ptr %p, float 1.0)
  call i32 @llvm.cttz.i32(i32 %n)
  call i64 @llvm.objectsize.i64.p0i8(i8* %p, i1 false)
  call %pair @llvm.uadd.with.overflow.i32(i32 %n, i32 %n)
  call i32 @llvm.experimental.vector.reduce.xor.v4i32(<4 x i32> %v)
  call <4 x i32> @llvm.x86.sse41.pmaxsd(<4 x i32> %v, <4 x i32> %v)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %v, ptr %p, i32 4, <4 x i1> %m)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %v, ptr %p, i32 3, <4 x i1> %m) ; expect: intrinsic-call
  call <4 x i32> @llvm.vector.splice.v4i32(<4 x i32> %v, <4 x i32> %v, i32 -4)
  call <4 x i32> @llvm.vector.splice.v4i32(<4 x i32> %v, <4 x i32> %v, i32 -5) ; expect: intrinsic-call
  ret void
}
