; LLVM gives up on a place of inlining that has no scope.
define void @f() !dbg !2 {
  ret void, !dbg !4 ; expect: invalid-debug-info
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DILocation(line: 1, scope: !2, inlinedAt: !5) ; expect: debug-info
!5 = !{}
