declare void @pure() memory(none)

define void @values(ptr %p, float %x) {
  load i8, ptr %p, !range !{i8 -4, i8 -2, i8 0, i8 2, i8 4, i8 -100}
  load <2 x i8>, ptr %p, !range !{i8 0, i8 2}
  load i128, ptr %p, !range !{i128 18446744073709551616, i128 18446744073709551617}
  load i8, ptr %p, !range !{i8 1}, !range !{i8 0, i8 2}
  load i8, ptr %p, !range !{} ; expect: metadata-attachment
  load i8, ptr %p, !range !{i8 0, i16 2} ; expect: metadata-attachment
  load i8, ptr %p, !range !{i8 3, i8 3} ; expect: metadata-attachment
  load i8, ptr %p, !range !{i8 0, i8 4, i8 2, i8 6} ; expect: metadata-attachment
  load i8, ptr %p, !range !{i8 0, i8 2, i8 2, i8 6} ; expect: metadata-attachment
  load i8, ptr %p, !range !{i8 4, i8 6, i8 0, i8 2} ; expect: metadata-attachment
  load i8, ptr %p, !range !{i8 0, i8 2, i8 4, i8 6, i8 8, i8 1} ; expect: metadata-attachment
  store i8 0, ptr %p, !range !{i8 0, i8 2} ; expect: metadata-attachment
  store i8 0, ptr %p, !noalias.addrspace !{i64 5, i64 6} ; expect: metadata-attachment
  load ptr, ptr %p, !nonnull !{}, !align !{i64 8}, !dereferenceable !{i64 8}
  load i8, ptr %p, !nonnull !{} ; expect: metadata-attachment
  load ptr, ptr %p, !nonnull !{i1 true} ; expect: metadata-attachment
  load ptr, ptr %p, !align !{i64 3} ; expect: metadata-attachment
  load ptr, ptr %p, !dereferenceable_or_null !{i32 8} ; expect: metadata-attachment
  load ptr, ptr %p, !nofree !{} ; expect: metadata-attachment
  fadd float %x, %x, !fpmath !{float 2.5}
  fadd float %x, %x, !fpmath !{float 0.0} ; expect: metadata-attachment
  fadd float %x, %x, !fpmath !{double 2.5} ; expect: metadata-attachment
  fadd float %x, %x, !invariant.group !{} ; expect: metadata-attachment
  store ptr %p, ptr %p, !captures !{!"address"}
  store ptr %p, ptr %p, !captures !{!"none"} ; expect: metadata-attachment
  store i8 0, ptr %p, !captures !{!"address"} ; expect: metadata-attachment
  fence acquire, !mmra !{!{!"a", !"b"}}, !annotation !{!"a", !{!"b"}}
  fence acquire, !mmra !{!"a"} ; expect: metadata-attachment
  call void @pure(), !mmra !{!"a", !"b"} ; expect: metadata-attachment
  fence acquire, !annotation !{} ; expect: metadata-attachment
  call void %p(), !callee_type !{!{i64 0, !"f.generalized"}}, !alloc_token !{!"int", i1 false}
  call void %p(), !callee_type !{!{i64 0, !"f"}} ; expect: metadata-attachment
  call void %p(), !alloc_token !{!"int"} ; expect: metadata-attachment
  ret void
}

define void @profiles(ptr %p, i1 %c) {
  select i1 %c, i8 0, i8 1, !prof !{!"branch_weights", !"expected", i32 1, i32 2}
  select i1 %c, i8 0, i8 1, !prof !{!"branch_weights", i32 1} ; expect: metadata-attachment
  select i1 %c, i8 0, i8 1, !prof !{!"branch_weights", i32 1, !"2"} ; expect: metadata-attachment
  select i1 %c, i8 0, i8 1, !prof !{!"weights", i32 1, i32 2} ; expect: metadata-attachment
  select i1 %c, i8 0, i8 1, !prof !{!"unknown"} ; expect: metadata-attachment
  load i8, ptr %p, !prof !{!"branch_weights", i32 1} ; expect: metadata-attachment
  call void %p(), !prof !{!"VP", i32 0, i64 9, i64 1, i64 9}
  call void %p(), !prof !{!"VP", i32 3, i64 9, i64 1, i64 9} ; expect: metadata-attachment
  load i8, ptr %p, !prof !{!"VP", i32 0, i64 9, i64 1, i64 9} ; expect: metadata-attachment
  call void %p(), !memprof !{!{!{i64 1}, !"cold", !{i64 1, i64 2}}}, !callsite !{i64 1}
  call void %p(), !memprof !{!{!{i64 1}}} ; expect: metadata-attachment
  call void %p(), !callsite !{} ; expect: metadata-attachment
  ret void
}

define void @scopes(ptr %p) {
  load i8, ptr %p, !alias.scope !{!1}, !noalias !{}, !llvm.access.group !{!2}
  load i8, ptr %p, !noalias !1 ; expect: metadata-attachment
  load i8, ptr %p, !alias.scope !{!{!"scope", !{i32 0}}} ; expect: metadata-attachment
  load i8, ptr %p, !llvm.access.group !{!{}} ; expect: metadata-attachment
  load i8, ptr %p, !llvm.loop !{!{!"llvm.loop.estimated_trip_count", i64 4}} ; expect: metadata-attachment
  ret void
}

!0 = distinct !{!0, !"domain"}
!1 = distinct !{!1, !0}
!2 = distinct !{}
