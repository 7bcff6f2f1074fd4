; A tagged union: only the case that the stored tag selects can run.
define ptr @dead_case(ptr %v, double %d) local_unnamed_addr {
entry:
  %tag = getelementptr i8, ptr %v, i64 8
  store double %d, ptr %v, !tbaa !4
  store i8 2, ptr %tag
  %kind = load i8, ptr %tag
  switch i8 %kind, label %other [ i8 1, label %pointer ]
pointer:
  %p = load ptr, ptr %v, !tbaa !5
  ret ptr %p
other:
  ret ptr null
}
define ptr @live_case(ptr %v, double %d) local_unnamed_addr {
entry:
  %tag = getelementptr i8, ptr %v, i64 8
  store double %d, ptr %v, !tbaa !4
  store i8 1, ptr %tag
  %kind = load i8, ptr %tag
  switch i8 %kind, label %other [ i8 1, label %pointer ]
pointer:
  %p = load ptr, ptr %v, !tbaa !5 ; expect: tbaa-conflict
  ret ptr %p
other:
  ret ptr null
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"double", !1, i64 0}
!3 = !{!"any pointer", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
