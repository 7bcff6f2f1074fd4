; No lint marks a block that provably never runs. Each pair differs in whether its path is live.
declare void @change(ptr)

define void @null_check_after_sroa() {
entry:
  %is.open = icmp ne ptr null, null
  br i1 %is.open, label %open, label %closed
open:
  store i32 0, ptr getelementptr inbounds (i8, ptr null, i64 8)
  ret void
closed:
  store i32 0, ptr getelementptr inbounds (i8, ptr null, i64 8) ; expect: foreign-access
  ret void
}

define void @flag_in_a_slot() {
entry:
  %array = alloca [4 x i8]
  %flag = alloca i32
  %past = getelementptr i8, ptr %array, i64 7
  store i32 0, ptr %flag
  %before = load i32, ptr %flag
  %was.set = icmp ne i32 %before, 0
  br i1 %was.set, label %dead, label %next
dead:
  store i8 1, ptr %past
  br label %next
next:
  call void @change(ptr %flag)
  %after = load i32, ptr %flag
  %is.set = icmp ne i32 %after, 0
  br i1 %is.set, label %live, label %done
live:
  store i8 1, ptr %past ; expect: foreign-access
  br label %done
done:
  ret void
}

define void @contradicting_guards(i32 %count) {
entry:
  %array = alloca [4 x i8]
  %slot = alloca i32
  %past = getelementptr i8, ptr %array, i64 7
  store i32 %count, ptr %slot
  %first = load i32, ptr %slot
  %is.small = icmp ult i32 %first, 3
  br i1 %is.small, label %small, label %done
small:
  %second = load i32, ptr %slot
  switch i32 %second, label %default [ i32 0, label %done
                                       i32 1, label %done
                                       i32 2, label %live
                                       i32 8, label %dead ]
live:
  store i8 1, ptr %past ; expect: foreign-access
  ret void
dead:
  store i8 1, ptr %past
  ret void
default:
  store i8 1, ptr %past
  ret void
done:
  ret void
}

define void @phi_of_a_dead_edge() {
entry:
  %array = alloca [4 x i8]
  %past = getelementptr i8, ptr %array, i64 7
  br i1 false, label %skipped, label %join
skipped:
  br label %join
join:
  %was.visited = phi i1 [ true, %skipped ], [ false, %entry ]
  br i1 %was.visited, label %dead, label %done
dead:
  store i8 1, ptr %past
  br label %done
done:
  ret void
}

define void @flag_set_by_an_earlier_iteration() {
entry:
  %array = alloca [4 x i8]
  %flag = alloca i1
  %past = getelementptr i8, ptr %array, i64 7
  store i1 false, ptr %flag
  br label %loop
loop:
  %is.set = load i1, ptr %flag
  br i1 %is.set, label %live, label %latch
latch:
  store i1 true, ptr %flag
  br label %loop
live:
  store i8 1, ptr %past ; expect: foreign-access
  ret void
}
