define void @records(i32 %n) {
  #dbg_value(i32 %n, !1, !DIExpression(), !2)
  ret void
}

define void @calls(i32 %n) {
  call void @llvm.dbg.value(metadata i32 %n, metadata !1, metadata !DIExpression()), !dbg !2 ; expect: invalid-debug-info
  ret void
}

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}
!0 = distinct !DISubprogram(unit: !3, spFlags: DISPFlagDefinition)
!1 = !DILocalVariable(scope: !0)
!2 = !DILocation(scope: !0)
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !DIFile(filename: "a.c", directory: "/"))
!4 = !{i32 2, !"Debug Info Version", i32 3}
