; passes: sroa
@g = global i32 0, !dbg !12

define i32 @f(i32 %n, i1 %c) !dbg !4 {
entry:
  %x = alloca i32
  %pair = alloca [2 x i32]
    #dbg_declare(ptr %x, !6, !DIExpression(), !8)
    #dbg_declare(ptr %pair, !9, !DIExpression(), !8) ; both halves
  store i32 %n, ptr %x, !dbg !8
  store i32 1, ptr %pair, !dbg !8, !annotation !16
  %high = getelementptr i32, ptr %pair, i64 1
  store volatile i32 2, ptr %high
  br label %loop
loop:
  %v = load i32, ptr %x, !dbg !8
    #dbg_value(!DIArgList(i32 %v, i32 %n), !11, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !8)
  %next = add i32 %v, 1, !dbg !8
  store i32 %next, ptr %x, !dbg !8
  br i1 %c, label %loop, label %exit, !dbg !8, !llvm.loop !14
exit:
    #dbg_value(ptr %x, !11, !DIExpression(DW_OP_deref), !8)
    #dbg_value(ptr %pair, !11, !DIExpression(DW_OP_plus_uconst, 0, DW_OP_deref), !8)
  ret i32 %v, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !2)
!1 = !DIFile(filename: "a.c", directory: ".")
!2 = !{!12}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "f", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = !DILocalVariable(name: "x", scope: !4, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 2, scope: !4)
!9 = !DILocalVariable(name: "pair", scope: !4, type: !10)
!10 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!11 = !DILocalVariable(name: "sum", scope: !4, type: !7)
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression())
!13 = distinct !DIGlobalVariable(name: "g", scope: !0, type: !7, isDefinition: true)
!14 = distinct !{!14, !8, !8, !15}
!15 = !{!"llvm.loop.mustprogress"}
!16 = !{!"note"}
!17 = !{!"unused, and the author's own"}
