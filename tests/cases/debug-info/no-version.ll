!llvm.dbg.cu = !{!0} ; expect: debug-info
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !DIFile(filename: "a.c", directory: "/"))
