; llvm-project 42732, PR 204795. Right answer: exit status 0; the load never runs and its page is gone, so it must not be hoisted. clang-23 -O2 gives 0; LLVM 22 has the bug. Command: irlens transform --passes licm freed-then-hoisted.ll | lli-22
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @munmap(ptr, i64)
define i32 @total(ptr noundef align 4 dereferenceable(4) %weight, i32 %limit) noinline {
entry:
  %gone = call i32 @munmap(ptr %weight, i64 4096)
  br label %head
head:
  %n = phi i32 [ 0, %entry ], [ %n1, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %sum1, %latch ]
  %big = icmp sgt i32 %n, %limit
  br i1 %big, label %use, label %latch
use:
  %w = load i32, ptr %weight, align 4 ; expect: not-speculatable
  %s = add i32 %sum, %w
  br label %latch
latch:
  %sum1 = phi i32 [ %sum, %head ], [ %s, %use ]
  %n1 = add i32 %n, 1
  %more = icmp ult i32 %n1, 3
  br i1 %more, label %head, label %done
done:
  ret i32 %sum1
}
define i32 @main() {
  %page = call ptr @mmap(ptr null, i64 4096, i32 3, i32 34, i32 -1, i64 0)
  %r = call i32 @total(ptr %page, i32 100)
  ret i32 %r
}
