; The tags say that the load cannot see the store. Hover a tag, or ask:
;
;   irlens check examples/tbaa-conflict.ll
;   irlens graph tbaa examples/tbaa-conflict.ll

define i32 @bits_of(ptr %point, float %y) {
  %field = getelementptr inbounds i8, ptr %point, i64 4
  store float %y, ptr %field, !tbaa !5
  %bits = load i32, ptr %field, !tbaa !6
  ret i32 %bits
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"point", !3, i64 0, !3, i64 4}
!5 = !{!4, !3, i64 4}
!6 = !{!2, !2, i64 0}
