; Each fault makes LLVM discard the debug info, and accept the module.
@g = global i32 0, !dbg !4 ; expect: debug-info

define void @f(i32 %n, ptr %p, float %x) !dbg !2 {
  #dbg_value(i32 %n, !5, !DIExpression(), !7)
  #dbg_value(!DIArgList(i32 %n), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_stack_value), !7)
  #dbg_value(i32 %n, !6, !DIExpression(), !DILocation(scope: !3, inlinedAt: !7))
  #dbg_value(i32 %n, !6, !DIExpression(), !7) ; expect: debug-info
  #dbg_value(i32 %n, !4, !DIExpression(), !7) ; expect: debug-info
  #dbg_value(i32 %n, !5, !DIExpression(DW_OP_LLVM_fragment, 32, 8), !7) ; expect: debug-info
  #dbg_value(i32 %n, !5, !DIExpression(DW_OP_LLVM_entry_value, 1), !7) ; expect: debug-info
  #dbg_declare(float %x, !5, !DIExpression(), !7) ; expect: debug-info
  #dbg_value(i32 %n, !DILocalVariable(name: "m", arg: 1, scope: !2), !DIExpression(), !7) ; expect: debug-info
  #dbg_label(!5, !7) ; expect: debug-info
  store i32 0, ptr %p, !dbg !DILocation(scope: !3, inlinedAt: !7), !DIAssignID !9
  store i32 0, ptr %p, !dbg !DILocation(scope: !3) ; expect: debug-info
  store i32 0, ptr %p, !dbg !2 ; expect: debug-info
  store i32 0, ptr %p, !dbg !DILocation(scope: !2, atomGroup: 1, atomRank: 1) ; expect: debug-info
  call void @inlinable(), !dbg !7
  call void @external()
  call void @inlinable() ; expect: call-without-location
  ret void
}

define void @inlinable() !dbg !3 { ret void }
declare void @external()
define void @borrower() !dbg !3 { ret void } ; expect: debug-info
define void @typed() !dbg !4 { ret void } ; expect: debug-info
declare !dbg !3 void @declared() ; expect: debug-info

!llvm.dbg.cu = !{!0}
!llvm.dbg.cu = !{!1} ; expect: debug-info
!llvm.dbg.sp = !{} ; expect: debug-info
!llvm.module.flags = !{!8}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition, retainedNodes: !{!5})
!3 = distinct !DISubprogram(name: "inlinable", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DIBasicType(name: "int", size: 32)
!5 = !DILocalVariable(name: "n", arg: 1, scope: !2, type: !4)
!6 = !DILocalVariable(name: "inner", arg: 1, scope: !3, type: !4)
!7 = !DILocation(line: 1, scope: !2)
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = distinct !DIAssignID()
