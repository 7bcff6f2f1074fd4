; An inlined assignment to a `std::variant` changes the type of its bytes with a plain store.
define i32 @reassigned(ptr %variant, i1 %c) local_unnamed_addr {
entry:
  store i32 1, ptr %variant, !tbaa !3
  br i1 %c, label %change, label %done
change:
  store float 2.0, ptr %variant, !tbaa !4
  %stale = load i32, ptr %variant, !tbaa !3 ; expect: tbaa-conflict
  ret i32 %stale
done:
  ret i32 0
}

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
