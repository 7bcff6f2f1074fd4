; passes: sroa
; llvm-version: 22
define i32 @f(i32 %n) !dbg !3 {
    #dbg_value(i1 poison, !4, !DIExpression(), !5)
    #dbg_value(i32 %n, !4, !DIExpression(), !5)
  ret i32 %n
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 2, scope: !3)
!6 = distinct !DIAssignID()
!7 = distinct !DIAssignID()
