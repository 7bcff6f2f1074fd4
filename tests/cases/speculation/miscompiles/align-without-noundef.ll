; irlens transform --passes speculate: the load must stay guarded, as %q is poison when %p is misaligned. The program exits 0.
@buf = global [64 x i8] zeroinitializer, align 16
define ptr @id(ptr returned %p) noinline {
  ret ptr %p
}
define <4 x i32> @f(ptr dereferenceable(16) %p, i1 %aligned) noinline {
entry:
  %q = call align 16 ptr @id(ptr %p)
  br i1 %aligned, label %fast, label %done
fast:
  %v = load <4 x i32>, ptr %q, align 16 ; expect: not-speculatable
  br label %done
done:
  %r = phi <4 x i32> [ %v, %fast ], [ zeroinitializer, %entry ]
  ret <4 x i32> %r
}
define i32 @main() {
  %r = call <4 x i32> @f(ptr getelementptr (i8, ptr @buf, i64 1), i1 false)
  %e = extractelement <4 x i32> %r, i32 0
  ret i32 %e
}
