; One reason for each answer. An `alias:` comment is about the last two accesses before it.
target triple = "amdgcn-amd-amdhsa"
@a = global [64 x i32] zeroinitializer
@b = global i32 0
@other_name = alias i32, ptr @b
declare void @keep(ptr)
declare ptr @finds(ptr captures(ret: address, provenance))

define void @objects(ptr %p, ptr %q, ptr noalias %r, ptr addrspace(1) %g, ptr addrspace(3) %l) {
  store i32 0, ptr @a
  store i32 0, ptr @b
  ; alias: no `@a` and `@b` are different objects
  store i32 0, ptr @other_name
  ; alias: must
  store i64 0, ptr %p
  ; alias: no `@b` is too small
  store i32 0, ptr %q
  ; alias: may neither is `noalias`
  store i32 0, ptr %r
  ; alias: no `%r` is `noalias`
  store i32 0, ptr addrspace(1) %g
  store i32 0, ptr addrspace(3) %l
  ; alias: no in separate memories
  ret void
}

define void @escapes(ptr %slot) {
  %local = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %local to ptr
  %early = load ptr, ptr %slot
  %found = call ptr @finds(ptr %flat)
  store i32 0, ptr %found
  store i32 0, ptr %flat
  ; alias: may
  call void @keep(ptr %flat)
  store i32 0, ptr %early
  ; alias: no `%local` has not escaped
  %late = load ptr, ptr %slot
  store i32 0, ptr %flat
  store i32 0, ptr %late
  ; alias: may `%local` escapes at the call on line 35
  ret void
}

define void @offsets(ptr %p, i64 %i, i64 %j, i32 %k) {
  store i64 0, ptr %p
  %four = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %four
  ; alias: partial 4 bytes apart
  %x = getelementptr { i32, i32 }, ptr %p, i64 %i, i32 0
  %y = getelementptr { i32, i32 }, ptr %p, i64 %j, i32 1
  store i32 0, ptr %x
  store i32 0, ptr %y
  ; alias: no always 4 more than a multiple of 8
  %low = and i64 %i, 7
  %front = getelementptr i32, ptr @a, i64 %low
  store i32 0, ptr %front
  store i32 0, ptr getelementptr (i32, ptr @a, i64 8)
  ; alias: no at least 4 bytes apart
  %next = add nsw i32 %k, 1
  %here = getelementptr i32, ptr %p, i32 %k
  %there = getelementptr i32, ptr %p, i32 %next
  store i32 0, ptr %here
  store i32 0, ptr %there
  ; alias: no 4 bytes apart
  ret void
}

define void @wrapping(ptr %p, i64 %i, i64 %j, i8 %k) {
  %x = getelementptr [3 x i8], ptr %p, i64 %i, i64 0
  %y = getelementptr [3 x i8], ptr %p, i64 %j, i64 1
  store i8 0, ptr %x
  store i8 0, ptr %y
  ; alias: may
  %sx = getelementptr inbounds [3 x i8], ptr %p, i64 %i, i64 0
  %sy = getelementptr inbounds [3 x i8], ptr %p, i64 %j, i64 1
  store i8 0, ptr %sx
  store i8 0, ptr %sy
  ; alias: no
  %next = add i8 %k, 1
  %base = getelementptr i8, ptr %p, i64 255
  %here = getelementptr i8, ptr %p, i8 %k
  %wrapped = getelementptr i8, ptr %base, i8 %next
  store i8 0, ptr %here
  store i8 0, ptr %wrapped
  ; alias: may
  ret void
}

define void @choices(ptr %p, i1 %c, i1 %d) {
entry:
  %q = getelementptr inbounds i8, ptr %p, i64 4
  %one = select i1 %c, ptr %p, ptr %q
  %two = select i1 %c, ptr %q, ptr %p
  %three = select i1 %d, ptr %p, ptr %q
  store i32 0, ptr %one
  store i32 0, ptr %two
  ; alias: no every incoming value
  store i32 0, ptr %three
  ; alias: may
  br label %loop
loop:
  %walker = phi ptr [ %q, %entry ], [ %step, %loop ]
  %step = getelementptr inbounds i8, ptr %walker, i64 4
  store i32 0, ptr %p
  store i32 0, ptr %walker
  ; alias: no
  br i1 %c, label %loop, label %done
done:
  ret void
}

; `%previous` is the `%next` of the iteration before, which is this iteration's `%here`.
define void @earlier_iteration(ptr noalias %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %more, %loop ]
  %previous = phi ptr [ @b, %entry ], [ %next, %loop ]
  %more = add nsw i64 %i, 1
  %here = getelementptr inbounds i32, ptr %p, i64 %i
  %next = getelementptr inbounds i32, ptr %p, i64 %more
  store i32 0, ptr %previous
  %v = load i32, ptr %here
  ; alias: may
  store i32 0, ptr %next
  ; alias: no
  %w = load i32, ptr %here
  ; hover: The store on line 126, in another iteration
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @scopes(ptr %p, ptr %q) {
  store i32 0, ptr %p, !alias.scope !3
  store i32 0, ptr %q, !noalias !3
  ; alias: no the alias scope `from`
  store i32 0, ptr %p, !alias.scope !4
  ; alias: may
  ret void
}

define void @bounds(ptr %p, ptr dereferenceable(8) %wide, i64 %i) {
  %rest = getelementptr nuw i8, ptr %p, i64 4
  %element = getelementptr nuw i8, ptr %rest, i64 %i
  store i32 0, ptr %p
  store i32 0, ptr %element
  ; alias: no or wrap
  %byte = getelementptr i8, ptr @b, i64 %i
  store i8 0, ptr %byte
  store i32 0, ptr @b
  ; alias: partial covers all of `@b`
  store i8 0, ptr %wide
  ; alias: no needs an object of 8 bytes
  ret void
}

; `%last` is chosen once, from the last iteration's `%behind`, which the iteration before wrote.
define i32 @chosen_after_the_loop(ptr noalias %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %more, %loop ]
  %more = add nsw i64 %i, 1
  %ahead = getelementptr inbounds i32, ptr %p, i64 %more
  %behind = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %ahead
  br i1 %c, label %loop, label %done
done:
  %last = select i1 %c, ptr %behind, ptr @b
  %v = load i32, ptr %last
  ; hover: in another iteration
  ret i32 %v
}

define void @lanes_have_no_padding(ptr %p) {
  %lane = getelementptr <4 x i24>, ptr %p, i64 0, i64 1
  %byte = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %lane
  store i8 0, ptr %byte
  ; alias: must
  ret void
}

; No step wraps, but the constants add up to 2^31, which is one less than a multiple of 3.
define void @constants_that_wrap(ptr addrspace(3) %p, i32 %i, i32 %j) {
  %up = getelementptr inbounds i8, ptr addrspace(3) %p, i32 1073741824
  %down = getelementptr inbounds [3 x i8], ptr addrspace(3) %up, i32 %i
  %steps = getelementptr inbounds i8, ptr addrspace(3) %down, i32 1073741824
  %other = getelementptr inbounds [3 x i8], ptr addrspace(3) %p, i32 %j, i32 -1
  %one_step = getelementptr inbounds [1 x [3 x i8]], ptr addrspace(3) %p, i32 357913941, i32 %i, i32 1073741825
  store i8 0, ptr addrspace(3) %steps
  store i8 0, ptr addrspace(3) %other
  ; alias: may
  store i8 0, ptr addrspace(3) %one_step
  ; alias: may
  ret void
}

!0 = distinct !{!0, !"copy"}
!1 = distinct !{!1, !0, !"from"}
!2 = distinct !{!2, !0, !"to"}
!3 = !{!1}
!4 = !{!1, !2}
