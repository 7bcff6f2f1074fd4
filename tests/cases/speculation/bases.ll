; What each kind of base promises, and selects and phis over them.
@external = external global i64, align 8
@unsized = external global [0 x i32], align 4
@weak = extern_weak global i32, align 4
@firm.alias = alias i64, ptr @defined
@weak.alias = weak alias i64, ptr @defined
@defined = global i64 0, align 8
declare noalias nonnull ptr @malloc(i64)
declare ptr @same(ptr returned)

define void @objects(ptr byval(i64) align 8 %copy, ptr sret(i32) %out, i32 %n, i1 %c) {
start:
  %some = alloca i32, i32 %n
  %at.least.one = or i32 %n, 1
  %one = alloca i32, i32 %at.least.one
  %heap = call ptr @malloc(i64 8)
  %again = call ptr @same(ptr @defined)
  br i1 %c, label %then, label %end
then:
  %a = load i64, ptr %copy, align 8 ; expect: speculatable
  %b = load i32, ptr %out ; expect: speculatable
  %d = load i64, ptr @external, align 8 ; expect: speculatable
  %e = load i32, ptr @unsized ; expect: not-speculatable
  %f = load i64, ptr @firm.alias ; expect: speculatable
  %g = load i64, ptr @weak.alias ; expect: not-speculatable
  %h = load i32, ptr %some ; expect: not-speculatable
  %i = load i32, ptr %one ; expect: speculatable
  %j = load i8, ptr %heap ; expect: not-speculatable
  %k = load i64, ptr %again ; expect: speculatable
  %l = load i8, ptr null ; expect: not-speculatable foreign-access
  %m = load atomic i64, ptr @defined unordered, align 8 ; expect: speculatable
  %o = load atomic i64, ptr @defined monotonic, align 8 ; expect: not-speculatable
  %p = load <vscale x 1 x i8>, ptr @defined ; expect: not-speculatable
  br label %end
end:
  ret void
}

define void @checked_weak(i1 %c) {
start:
  %linked = icmp ne ptr @weak, null
  br i1 %linked, label %checked, label %end
checked:
  br i1 %c, label %then, label %end
then:
  %v = load i32, ptr @weak ; expect: speculatable
  br label %end
end:
  ret void
}

define i64 @sanitized() sanitize_address {
  %v = load i64, ptr @defined ; expect: not-speculatable
  ret i64 %v
}

define void @choices(ptr align 4 dereferenceable(8) %p, ptr %unknown, i1 %c, i1 %d) {
start:
  %half = getelementptr i8, ptr %p, i64 2
  br i1 %c, label %side, label %join
side:
  %second = getelementptr i8, ptr %half, i64 2
  br label %join
join:
  %good = phi ptr [ %p, %start ], [ %second, %side ]
  %bad = phi ptr [ %p, %start ], [ %unknown, %side ]
  br i1 %d, label %then, label %end
then:
  %a = load i32, ptr %good ; expect: speculatable
  %b = load i64, ptr %good, align 4 ; expect: not-speculatable
  %e = load i32, ptr %bad ; expect: not-speculatable
  %odd = select i1 %c, ptr %p, ptr %half
  %f = load i32, ptr %odd ; expect: not-speculatable
  %g = load i16, ptr %odd ; expect: speculatable
  br label %end
end:
  ret void
}

define void @loops(ptr align 4 dereferenceable(64) %p, i1 %c, i1 %d) {
start:
  br label %head
head:
  %cursor = phi ptr [ %p, %start ], [ %next, %latch ]
  %best = phi ptr [ %p, %start ], [ %new.best, %latch ]
  br i1 %c, label %then, label %latch
then:
  %a = load i32, ptr %cursor ; expect: not-speculatable
  %b = load i32, ptr %best ; expect: speculatable
  br label %latch
latch:
  %next = getelementptr inbounds i32, ptr %cursor, i64 1
  %new.best = select i1 %c, ptr %best, ptr @defined
  br i1 %d, label %head, label %end
end:
  ret void
dead:
  %itself = getelementptr i8, ptr %itself, i64 0
  %e = load i8, ptr %itself ; expect: not-speculatable
  ret void
}
