; passes: pointer-copies
define i8* @typed(i8** %from, i8** %to) {
  %source = bitcast i8** %from to i64*
  %bits.ptr = load ptr, ptr %source, align 8
  %target = bitcast i8** %to to i64*
  store ptr %bits.ptr, ptr %target, align 8
  ret i8* %bits.ptr
}

define ptr @tagged(ptr %from) {
  %word.ptr = load ptr, ptr %from, align 8, !tbaa !4
  ret ptr %word.ptr
}

define ptr @number(ptr %from) {
  %long = load i64, ptr %from, align 8, !tbaa !5
  %r = inttoptr i64 %long to ptr
  ret ptr %r
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"any pointer", !0, i64 0}
!2 = !{!"p1 int", !1, i64 0}
!3 = !{!"long", !0, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
