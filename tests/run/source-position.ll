; run: --function | divide | --arg | i32 0
; status: 123
; stderr: [division-by-zero]
; stderr: divide.c:4:12
define i32 @divide(i32 %divisor) !dbg !2 {
  %quotient = sdiv i32 1, %divisor, !dbg !DILocation(line: 4, column: 12, scope: !2)
  ret i32 %quotient
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "divide.c", directory: "")
!2 = distinct !DISubprogram(name: "divide", file: !1, type: !DISubroutineType(types: !{}), unit: !0)
!3 = !{i32 2, !"Debug Info Version", i32 3}
