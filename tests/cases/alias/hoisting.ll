; "Why is this not hoisted?"
declare void @may_throw() memory(none)
declare void @llvm.experimental.noalias.scope.decl(metadata)

define void @reasons(ptr %in, ptr %out, ptr noalias %alone, ptr noalias %maybe, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %element = getelementptr i32, ptr %in, i64 %i
  %varying = load i32, ptr %element
  ; hover: Its address `%element` varies, because it depends on `%i` (line 9), a phi in the loop
  %clobbered = load ptr, ptr %in
  ; hover: The store on line 26 may write it: `%out` and `%in` may point into the same object
  %indirect = load i32, ptr %clobbered
  ; hover: Its address `%clobbered` (line 13) varies, which cannot be hoisted: the store on line 26
  %invariant = load i32, ptr %alone
  ; hover: **This load can be hoisted** out of the loop at `%loop`
  br i1 %c, label %then, label %latch
then:
  %guarded = load i32, ptr %maybe
  ; hover: The branch on line 19 may skip it, and it is not speculatable before the loop
  ; hover: dereferenceable
  br label %latch
latch:
  store i32 0, ptr %out
  %device = load volatile i32, ptr %alone
  ; hover: must execute in each iteration
  %after.device = load i32, ptr %maybe
  ; hover: The volatile access on line 27 precedes it, and may trap
  %next = add i64 %i, 1
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @after_a_call(ptr %p, ptr dereferenceable(4) align 4 noundef %safe, i1 %c) {
entry:
  br label %loop
loop:
  call void @may_throw()
  %unsafe = load i32, ptr %p
  ; hover: precedes it, and may throw or not return
  %speculated = load i32, ptr %safe
  ; hover: it is speculatable before the loop
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @first_iteration_runs(ptr %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 8
  br i1 %more, label %body, label %done
body:
  %v = load i32, ptr %p
  ; hover: it is guaranteed to execute if the loop is entered
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}

define void @shared_exit(ptr %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 8
  br i1 %more, label %body, label %done
body:
  %v = load i32, ptr %p
  ; hover: its LICM does not prove that the first iteration skips the exit to `%done`
  %next = add i32 %i, 1
  %found = icmp eq i32 %v, %i
  br i1 %found, label %done, label %test
done:
  ret void
}

declare void @observe(i32)

define void @unused_address() {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  br label %loop
loop:
  %address = ptrtoint ptr %slot to i64
  %v = load i32, ptr %slot
  ; hover: nothing uses that `ptrtoint`, so its LICM may delete it first
  call void @observe(i32 %v)
  br label %loop
}

; The promise holds within one iteration, and the load skips some.
define void @scope_of_one_iteration(ptr dereferenceable(4) align 4 %p, ptr %q, i1 %c) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  store i32 0, ptr %q, !noalias !2
  br i1 %c, label %then, label %loop
then:
  %v = load i32, ptr %p, !alias.scope !2
  ; hover: **Why is this not hoisted**
  br label %loop
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
