; passes: forward-loads,sroa
; The store reaches %exit and %skipped through every header, and through the edge that leaves all loops.
define i32 @nest(i1 %enter, i1 %a, i1 %b, i1 %write, i1 %leave) {
entry:
  br i1 %enter, label %outer, label %exit
outer:
  %slot.phi.3 = phi i32 [ 1, %entry ], [ %slot.phi.1, %skipped ]
  br i1 %a, label %middle, label %exit
middle:
  %slot.phi.4 = phi i32 [ %slot.phi.3, %outer ], [ %new, %middle.latch ]
  br i1 %b, label %inner, label %skipped
inner:
  %slot.phi = phi i32 [ %slot.phi.4, %middle ], [ %new, %latch ]
  br i1 %write, label %writes, label %skipped
writes:
  %new = add i32 %slot.phi, 1
  br i1 %leave, label %exit, label %latch
latch:
  %few = icmp ult i32 %new, 5
  br i1 %few, label %inner, label %middle.latch
middle.latch:
  %some = icmp ult i32 %new, 7
  br i1 %some, label %middle, label %skipped
skipped:
  %slot.phi.1 = phi i32 [ %slot.phi.4, %middle ], [ %slot.phi, %inner ], [ %new, %middle.latch ]
  %again = icmp eq i32 %slot.phi.1, 7
  br i1 %again, label %outer, label %exit
exit:
  %slot.phi.2 = phi i32 [ 1, %entry ], [ %slot.phi.3, %outer ], [ %new, %writes ], [ %slot.phi.1, %skipped ]
  ret i32 %slot.phi.2
}
