!llvm.module.flags = !{!0} !0 = !{i32 3, !"needs", !{!"absent", i32 1}} ; expect: named-metadata
!llvm.module.flags = !{!1} !1 = !{i32 1, !"aarch64-elf-pauthabi-version", i32 1} ; expect: named-metadata
