; irlens transform --passes speculate: %v must stay guarded. Another thread may free %p between the release and the acquire.
define i32 @f(ptr %p, ptr %flag, i1 %c) {
entry:
  %a = load i32, ptr %p, align 4
  store atomic i32 1, ptr %flag release, align 4
  %ack = load atomic i32, ptr %flag acquire, align 4
  br i1 %c, label %use, label %done
use:
  %v = load i32, ptr %p, align 4 ; expect: not-speculatable
  br label %done
done:
  %r = phi i32 [ %v, %use ], [ %a, %entry ]
  ret i32 %r
}
