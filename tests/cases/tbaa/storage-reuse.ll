; A store may give memory a new type once the program is done with the old value.
define void @overwritten_unread(ptr %p) unnamed_addr {
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %p, !tbaa !4 ; expect: tbaa-conflict
  ret void
}

define i32 @old_value_still_needed(ptr %p) local_unnamed_addr {
  %old = load i32, ptr %p, !tbaa !3
  store float 2.0, ptr %p, !tbaa !4 ; expect: tbaa-conflict
  ret i32 %old
}

define void @declared_type(i1 %c) unnamed_addr {
entry:
  %variable = alloca i32
  store i32 1, ptr %variable, !tbaa !3
  br i1 %c, label %then, label %done
then:
  store float 2.0, ptr %variable, !tbaa !4 ; expect: tbaa-conflict
  br label %done
done:
  ret void
}

define void @converted_in_place(ptr %p) {
  %old = load i32, ptr %p, !tbaa !3
  %new = sitofp i32 %old to float
  store float %new, ptr %p, !tbaa !4
  ret void
}

define i32 @discriminant_updated(ptr %variant) {
  %old = load i32, ptr %variant, !tbaa !3
  store float 2.0, ptr %variant, !tbaa !4
  %index = getelementptr i8, ptr %variant, i64 4
  store i8 1, ptr %index
  ret i32 %old
}

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
