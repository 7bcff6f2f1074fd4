; A list may be given in several lines, which LLVM joins.
declare void @f()

!llvm.module.flags = !{!0} !0 = !{i32 1, !"wchar_size", i32 4}
!llvm.module.flags = !{!1} !1 = !{i32 3, !"needs", !{!"wchar_size", i32 4}}
!llvm.module.flags = !{!2} !2 = !{i32 5, !"CG Profile", !{!{ptr @f, null, i64 1}}}
!llvm.module.flags = !{!3} !3 = !{i32 1, !"short"} ; expect: named-metadata
!llvm.module.flags = !{!4} !4 = !{i32 9, !"behaviour", i32 0} ; expect: named-metadata
!llvm.module.flags = !{!5} !5 = !{i32 1, i32 1, i32 1} ; expect: named-metadata
!llvm.module.flags = !{!6} !6 = !{i32 2, !"wchar_size", i32 2} ; expect: named-metadata
!llvm.module.flags = !{!7} !7 = !{i32 3, !"needs", !{!"wchar_size", i32 2}} ; expect: named-metadata
!llvm.module.flags = !{!8} !8 = !{i32 3, !"needs", i32 0} ; expect: named-metadata
!llvm.module.flags = !{!9} !9 = !{i32 5, !"append", i32 0} ; expect: named-metadata
!llvm.module.flags = !{!10} !10 = !{i32 7, !"max", !"1"} ; expect: named-metadata
!llvm.module.flags = !{!11} !11 = !{i32 8, !"min", i32 -1} ; expect: named-metadata
!llvm.module.flags = !{!12} !12 = !{i32 1, !"SemanticInterposition", float 1.0} ; expect: named-metadata
!llvm.module.flags = !{!13} !13 = !{i32 6, !"Linker Options", !{}} ; expect: named-metadata
!llvm.ident = !{!14} !14 = !{!"a compiler"}
!llvm.ident = !{!15} !15 = !{i32 1} ; expect: named-metadata
!llvm.commandline = !{!16} !16 = !{!"a", !"b"} ; expect: named-metadata
!llvm.errno.tbaa = !{!17} !17 = !{!"int", !{!"root"}} ; expect: named-metadata
