; passes: forward-loads,sroa
; The store reaches %exit and %skipped through every header, and through the edge that leaves all loops.
define i32 @nest(i1 %enter, i1 %a, i1 %b, i1 %write, i1 %leave) {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  br i1 %enter, label %outer, label %exit
outer:
  br i1 %a, label %middle, label %exit
middle:
  br i1 %b, label %inner, label %skipped
inner:
  br i1 %write, label %writes, label %skipped
writes:
  %old = load i32, ptr %slot
  %new = add i32 %old, 1
  store i32 %new, ptr %slot
  br i1 %leave, label %exit, label %latch
latch:
  %few = icmp ult i32 %new, 5
  br i1 %few, label %inner, label %middle.latch
middle.latch:
  %some = icmp ult i32 %new, 7
  br i1 %some, label %middle, label %skipped
skipped:
  %seen = load i32, ptr %slot
  %again = icmp eq i32 %seen, 7
  br i1 %again, label %outer, label %exit
exit:
  %v = load i32, ptr %slot
  ret i32 %v
}
