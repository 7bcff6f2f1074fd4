; A fact that holds only on the guarded path must not justify leaving it. One level deeper, it may.
@table = global [4 x i32] zeroinitializer, align 4
declare align 4 dereferenceable(4) ptr @make()
declare void @llvm.assume(i1)

define void @null_check(ptr align 4 dereferenceable_or_null(4) %p, i1 %c) {
start:
  %is.null = icmp eq ptr %p, null
  br i1 %is.null, label %null, label %checked
null:
  br i1 %c, label %wrong.side, label %end
wrong.side:
  %a = load i32, ptr %p ; expect: not-speculatable
  br label %end
checked:
  %b = load i32, ptr %p ; expect: not-speculatable
  br label %end
end:
  ret void
}

define void @null_check_above(ptr align 4 dereferenceable_or_null(4) %p, i1 %c, i1 %d) {
start:
  %not.null = icmp ne ptr %p, null
  %both = select i1 %d, i1 %not.null, i1 false
  br i1 %both, label %checked, label %end
checked:
  br i1 %c, label %then, label %end
then:
  %v = load i32, ptr %p ; expect: speculatable
  br label %end
end:
  ret void
}

define void @either_check(ptr align 4 dereferenceable_or_null(4) %p, i1 %c, i1 %d) {
start:
  %not.null = icmp ne ptr %p, null
  %one = or i1 %d, %not.null
  br i1 %one, label %checked, label %end
checked:
  br i1 %c, label %then, label %end
then:
  %v = load i32, ptr %p ; expect: not-speculatable
  br label %end
end:
  ret void
}

define void @bounds_check(i32 %i, i1 %c) {
start:
  %wide = zext i32 %i to i64
  %slot = getelementptr inbounds [4 x i32], ptr @table, i64 0, i64 %wide
  %small = icmp ult i32 %i, 4
  br i1 %small, label %checked, label %end
checked:
  %a = load i32, ptr %slot ; expect: not-speculatable
  store i32 %a, ptr @table
  br label %end
end:
  ret void
}

define void @bounds_check_above(i64 %i, i64 %j, i1 %c) {
start:
  %small = icmp ult i64 %i, 4
  %maybe.negative = icmp slt i64 %j, 4
  %both = and i1 %small, %maybe.negative
  br i1 %both, label %checked, label %end
checked:
  br i1 %c, label %then, label %end
then:
  %i.slot = getelementptr inbounds i32, ptr @table, i64 %i
  %a = load i32, ptr %i.slot ; expect: speculatable
  %j.slot = getelementptr inbounds i32, ptr @table, i64 %j
  %b = load i32, ptr %j.slot ; expect: not-speculatable
  br label %end
end:
  ret void
}

define void @promises(ptr align 8 dereferenceable(8) %cell, ptr %p, ptr %q, i1 %c) {
start:
  %early.call = call ptr @make()
  %early.load = load ptr, ptr %cell, !dereferenceable !0, !align !0
  %early.index = load i64, ptr %cell, align 8, !range !1, !noundef !{}
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 4), "align"(ptr %p, i64 4)]
  br i1 %c, label %then, label %end
then:
  %a = load i32, ptr %early.call ; expect: speculatable
  %b = load i32, ptr %early.load ; expect: speculatable
  %d = load i32, ptr %p ; expect: speculatable
  %early.slot = getelementptr i32, ptr @table, i64 %early.index
  %e = load i32, ptr %early.slot ; expect: speculatable
  %late.call = call ptr @make()
  %f = load i32, ptr %late.call ; expect: not-speculatable
  %late.load = load ptr, ptr %cell, !dereferenceable !0, !align !0 ; expect: speculatable
  %g = load i32, ptr %late.load ; expect: not-speculatable
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %q, i64 4), "align"(ptr %q, i64 4)]
  %h = load i32, ptr %q ; expect: not-speculatable
  %late.index = load i64, ptr %cell, align 8, !range !1, !noundef !{}
  %late.slot = getelementptr i32, ptr @table, i64 %late.index
  %k = load i32, ptr %late.slot ; expect: not-speculatable
  br label %end
end:
  ret void
}

; The address is in bounds, but computing it early could divide by zero or read through %unknown.
define void @address_computation(i64 %i, i64 %n, ptr %unknown, i1 %c) {
start:
  br i1 %c, label %then, label %end
then:
  %quotient = udiv i64 %i, %n
  %masked = and i64 %quotient, 3
  %slot = getelementptr i32, ptr @table, i64 %masked
  %a = load i32, ptr %slot ; expect: not-speculatable
  %index = load i64, ptr %unknown ; expect: not-speculatable
  %also.masked = and i64 %index, 3
  %other.slot = getelementptr i32, ptr @table, i64 %also.masked
  %b = load i32, ptr %other.slot ; expect: not-speculatable
  br label %end
end:
  ret void
}

define i32 @invoke_result() personality ptr null {
start:
  %p = invoke ptr @make() to label %returned unwind label %threw
returned:
  %v = load i32, ptr %p ; expect: not-speculatable
  ret i32 %v
threw:
  %pad = landingpad { ptr, i32 } cleanup
  ret i32 0
}

!0 = !{i64 4}
!1 = !{i64 0, i64 4}
