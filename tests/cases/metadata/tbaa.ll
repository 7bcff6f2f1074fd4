define void @scalar(ptr %p) {
  load i32, ptr %p, !tbaa !{!"int", !0}
  load i32, ptr %p, !tbaa !{!"int", !0, i64 1}
  load i32, ptr %p, !tbaa !{!"int", !0, i64 2} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !0 ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{} ; expect: metadata-attachment
  getelementptr i8, ptr %p, i64 1, !tbaa !{!1, !1, i64 0} ; expect: metadata-attachment
  ret void
}

define void @struct_path(ptr %p) {
  load i32, ptr %p, !tbaa !{!3, !1, i64 8, i64 1}
  ; Nodes with equal contents are one node.
  load i32, ptr %p, !tbaa !{!3, !{!"int", !0, i64 0}, i64 0}
  load i32, ptr %p, !tbaa !{!3, !1, i64 2} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!3, !1, i64 4} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!3, !1, i32 8} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!1, !1, i32 0} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!3, !3, i64 0} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!1, !1, i64 0, i64 0, i64 0} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!{!"unsorted", !1, i64 4, !1, i64 0}, !1, i64 0} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!4, !1, i64 0} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!5, !5, i64 0} ; expect: metadata-attachment
  ret void
}

define void @sized(ptr %p) {
  load i32, ptr %p, !tbaa !{!7, !6, i64 4, i64 4}
  load i64, ptr %p, !tbaa !{!7, !7, i64 0, i64 8}
  load i32, ptr %p, !tbaa !{!7, !6, i64 4} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!7, !6, i64 2, i64 4} ; expect: metadata-attachment
  load i32, ptr %p, !tbaa !{!{!0, i64 8, !"short", !6, i64 0}, !6, i64 0, i64 4} ; expect: metadata-attachment
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!"record", !1, i64 0, !2, i64 4, !1, i64 8}
!4 = !{!"holds itself", !4, i64 0, !1, i64 4}
!5 = !{!"its own parent", !5}
!6 = !{!0, i64 4, !"int"}
!7 = !{!0, i64 8, !"pair", !6, i64 0, i64 4, !6, i64 4, i64 4}
