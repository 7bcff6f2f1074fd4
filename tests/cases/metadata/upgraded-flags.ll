; LLVM gives these flags another behaviour as it reads them.
!llvm.module.flags = !{
  !0, ; expect: named-metadata
  !1, ; expect: named-metadata
  !2, ; expect: named-metadata
  !3 ; expect: named-metadata
}
!0 = !{i32 1, !"PIC Level", !"two"}
!1 = !{i32 1, !"PIE Level", !"two"}
!2 = !{i32 1, !"sign-return-address-all", i32 -1}
!3 = !{i32 5, !"Objective-C Garbage Collection", i8 0}
