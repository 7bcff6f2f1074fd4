; llvm-version: 14
@g = global [2 x i32] zeroinitializer
@table = global i32* getelementptr ([2 x i32], [2 x i32]* @g, i32 0, inrange i32 1)
@quotient = global i64 udiv (i64 ptrtoint ([2 x i32]* @g to i64), i64 3)
@is_null = global i32 zext (i1 icmp eq ([2 x i32]* @g, [2 x i32]* null) to i32)
@chosen = global float select (i1 true, float fneg (float 1.0), float 2.0)
@field = global i32 extractvalue ({ i32 } insertvalue ({ i32 } undef, i32 1, 0), 0)
@splat = global <2 x i32> splat (i32 1) ; expect: unsupported-syntax
declare webkit_jscc x86_mmx @older(x86_mmx)
declare graalcc void @convention() ; expect: unsupported-syntax
declare void @effects() memory(none) ; expect: unsupported-syntax

define void @flags(i32 %n, i32* %p) {
  %a = or disjoint i32 %n, 1 ; expect: unsupported-syntax
  %b = trunc nuw i32 %n to i8 ; expect: unsupported-syntax
  %c = add nuw i32 %n, 1
  %d = atomicrmw uinc_wrap i32* %p, i32 1 monotonic ; expect: unsupported-syntax
  ret void
}

!0 = !DISubprogram(name: "f", spFlags: 0, targetFuncName: "g") ; expect: unsupported-syntax
!1 = distinct !DIAssignID() ; expect: unsupported-syntax
!2 = !DIExpression(DW_OP_LLVM_extract_bits_zext, 0, 1) ; expect: unsupported-syntax
