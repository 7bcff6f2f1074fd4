; The three formats of tags, and `!tbaa.struct`.
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @assign(ptr)

define void @scalar(ptr %p, ptr %q) {
  store i32 0, ptr %p, !tbaa !20
  ; hover at !tbaa: (scalar): an access to `old int`
  store float 0.0, ptr %q, !tbaa !21
  ; alias: no the `!tbaa` tags `old int` and `old float` cannot alias
  ret void
}

define void @struct_path(ptr %p, ptr %q, ptr %r, ptr %s) {
  store i32 0, ptr %p, !tbaa !10
  store i32 0, ptr %q, !tbaa !11
  ; hover at !tbaa: `outer` at offset 8 → `pair` at offset 4 → `int` → `char` → `root` (root)
  ; alias: no `int at offset 0 of pair` and `int at offset 8 of outer`
  store i32 0, ptr %r, !tbaa !12
  ; alias: may the tags `int at offset 8 of outer` and `int` may alias
  store i32 0, ptr %s, !tbaa !15
  ; alias: may have different roots
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false), !tbaa.struct !16
  ; hover at !tbaa: Bytes 4 to 7: `float` → `char` → `root` (root)
  ret void
}

define void @with_sizes(ptr %p, ptr %q, ptr %r) {
  store i64 0, ptr %p, !tbaa !35
  store i32 0, ptr %q, !tbaa !36
  ; hover at !tbaa: (new format): an access to `int`
  ; alias: may
  store i16 0, ptr %r, !tbaa !37
  ; alias: no
  ret void
}

define void @equal_nodes_are_one_type(ptr %p, ptr %q, ptr %r) {
  store i32 0, ptr %p, !tbaa !12
  store i32 0, ptr %q, !tbaa !41
  ; alias: may
  store i32 0, ptr %r, !tbaa !43
  ; alias: no
  ret void
}

define void @conflicts(ptr %p, i64 %i, i1 %c) {
entry:
  %a = getelementptr i64, ptr %p, i64 %i
  store i64 0, ptr %a, !tbaa !12
  %upper = getelementptr i8, ptr %a, i64 4
  br i1 %c, label %then, label %done
then:
  %v = load float, ptr %upper, !tbaa !13 ; expect: tbaa-conflict
  ; alias: partial wrongly imply no alias
  br label %done
done:
  ret void
}

define void @no_conflicts(ptr %p, ptr %q, ptr %r, i1 %c) {
entry:
  %both = load i32, ptr %p, !tbaa !12
  %read = load float, ptr %p, !tbaa !13
  store i32 0, ptr %r, !tbaa !12
  call void @assign(ptr %r)
  %retyped = load float, ptr %r, !tbaa !13
  br i1 %c, label %one, label %other
one:
  store i32 0, ptr %q, !tbaa !12
  ret void
other:
  store float 0.0, ptr %q, !tbaa !13
  ret void
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
; hover: `int` → `char` → `root` (root)
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
; hover: Offset 4: `int`
!5 = !{!"outer", !3, i64 0, !4, i64 4}
!6 = !{!"another root"}
!7 = !{!"int", !6, i64 0}
!10 = !{!4, !2, i64 0}
; hover: **TBAA tag** (struct-path)
!11 = !{!5, !2, i64 8}
!12 = !{!2, !2, i64 0}
!13 = !{!3, !3, i64 0}
!15 = !{!7, !7, i64 0}
!16 = !{i64 0, i64 4, !12, i64 4, i64 4, !13}
!20 = !{!"old int", !0}
!21 = !{!"old float", !0}
!31 = !{!0, i64 1, !"char"}
!32 = !{!31, i64 4, !"int"}
!33 = !{!31, i64 2, !"short"}
!34 = !{!31, i64 8, !"pair", !32, i64 0, i64 4, !32, i64 4, i64 4}
!35 = !{!34, !34, i64 0, i64 8}
!36 = !{!32, !32, i64 0, i64 4}
!37 = !{!33, !33, i64 0, i64 2}
!40 = !{!"int", !1, i64 0}
!41 = !{!40, !40, i64 0}
!42 = distinct !{!"int", !1, i64 0}
!43 = !{!42, !42, i64 0}
