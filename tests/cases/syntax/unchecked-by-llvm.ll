; Valid: LLVM upgrades these, or never checks them.
@g = global i8 0
declare i8 @llvm.flt.rounds(i64)
declare void @llvm.experimental.vector.reverse.v4i32(<4 x i32>)
define void @f(<4 x i32> %v) #0 {
  %mode = call i32 @llvm.flt.rounds()
  %reversed = call <4 x i32> @llvm.experimental.vector.reverse.v4i32(<4 x i32> %v)
  ret void
}
attributes #0 = { alignstack=3 align=6 }
declare void @zeros() #1
attributes #1 = { alignstack=0 align=0 nounwind }
!addresses = !{!0}
!0 = !{i32 ptrtoaddr (ptr @g to i32)}
!llvm.module.flags = !{!1}
!1 = !{i32 5, !"Objective-C Garbage Collection", i32 0}
^0 = module: (path: "", hash: (0, 0, 0, 0, 0))
^1 = gv: (guid: 1, summaries: (function: (module: ^0, flags: (linkage: 5, visibility:), insts: 1)))
