; The typing rules of instructions and constant expressions.

%hidden = type opaque
%pair = type { i8, [2 x i16] }

@sum = global float add (float 1.0, float 2.0) ; expect: invalid-operand
@moved = global ptr addrspace(1) bitcast (ptr null to ptr addrspace(1)) ; expect: invalid-cast
@past = global ptr getelementptr (%pair, ptr null, i32 0, i32 2) ; expect: invalid-index

define void @operators(i32 %n, float %x, <2 x i8> %v, %pair %s, i1 %c) {
  %a = add float %x, %x ; expect: invalid-operand
  %b = fmul i32 %n, %n ; expect: invalid-operand
  %d = icmp eq float %x, %x ; expect: invalid-operand
  %e = select i32 %n, i8 0, i8 1 ; expect: invalid-operand
  %f = select i1 %c, i8 0, i16 1 ; expect: invalid-operand
  %g = select <3 x i1> poison, <2 x i8> %v, <2 x i8> %v ; expect: invalid-operand
  %whole = select i1 %c, <2 x i8> %v, <2 x i8> %v
  %h = select nnan i1 %c, i8 0, i8 1 ; expect: fast-math-type
  %i = insertelement <2 x i8> %v, i16 0, i32 0 ; expect: invalid-operand
  %j = shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4> ; expect: invalid-index
  %last = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 3, i32 poison>
  %least = call float @llvm.vector.reduce.umin.v2f32(<2 x float> poison) ; expect: intrinsic-signature
  %k = extractvalue %pair %s, 1, 2 ; expect: invalid-index
  %l = extractvalue %pair %s, 0, 0 ; expect: invalid-index
  %m = insertvalue %pair %s, i8 0, 1, 1 ; expect: invalid-operand
  ret void
}

define void @casts(i32 %n, ptr %p, half %h) {
  %a = trunc i32 %n to i32 ; expect: invalid-cast
  %b = zext i32 %n to <1 x i64> ; expect: invalid-cast
  %c = fpext half %h to bfloat ; expect: invalid-cast
  %d = bitcast ptr %p to i64 ; expect: invalid-cast
  %e = bitcast i32 %n to double ; expect: invalid-cast
  %f = addrspacecast ptr %p to ptr ; expect: invalid-cast
  %g = ptrtoaddr ptr %p to i32 ; expect: invalid-cast
  %lane = bitcast ptr %p to <1 x ptr>
  %bytes = bitcast i32 %n to <4 x i8>
  ret void
}

define void @memory(ptr %p, i32 %n) {
  %a = alloca %hidden ; expect: unsized-type
  %b = alloca i8, float 1.0 ; expect: invalid-operand
  %c = load i8, i32 %n ; expect: invalid-operand
  store token none, ptr %p ; expect: unsized-type
  %d = getelementptr %pair, ptr %p, i32 0, i32 %n ; expect: invalid-index
  %e = getelementptr %pair, ptr %p, i64 0, i64 1 ; expect: invalid-index
  %f = getelementptr i8, ptr %p, i32 0, i32 0 ; expect: invalid-index
  %g = getelementptr i8, <2 x ptr> poison, <3 x i32> poison ; expect: invalid-index
  %h = getelementptr %hidden, ptr %p ; expect: unsized-type
  %beyond = getelementptr %pair, ptr %p, i32 %n, <2 x i32> splat (i32 1), i64 99
  ret void
}

define void @atomics(ptr %p) {
  %a = load atomic i8, ptr %p release, align 1 ; expect: atomic-ordering
  fence monotonic ; expect: atomic-ordering
  %b = cmpxchg ptr %p, i8 0, i8 1 release release ; expect: atomic-ordering
  %stronger = cmpxchg ptr %p, i8 0, i8 1 monotonic seq_cst
  store atomic i8 0, ptr %p seq_cst ; expect: atomic-access
  store atomic i24 0, ptr %p seq_cst, align 4 ; expect: atomic-access
  %c = atomicrmw add ptr %p, float 1.0 seq_cst ; expect: atomic-access
  %d = cmpxchg ptr %p, i8 0, i16 1 seq_cst seq_cst ; expect: invalid-operand
  %halves = atomicrmw fadd ptr %p, <2 x half> zeroinitializer seq_cst
  ret void
}
