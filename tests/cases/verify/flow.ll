; Terminators, phis and dominance.

define i8 @a() { ret void } ; expect: return-type
define void @b(i8 %n) { br i8 %n, label %a, label %a a: ret void } ; expect: invalid-operand
define void @c() { entry: br label %entry } ; expect: branch-to-entry

define i8 @d() { ret i8 %x dead: %x = add i8 0, 0 unreachable } ; expect: dominance

define void @cases(i8 %n) {
  switch i8 %n, label %done [
    i8 -1, label %done
    i8 255, label %done ; expect: switch-case
  ]
done:
  ret void
}

define void @phis(i8 %n) {
entry:
  switch i8 %n, label %side [ i8 0, label %join  i8 1, label %join ]
side:
  br label %join
join:
  %fine = phi i8 [ 0, %entry ], [ 1, %side ], [ 0, %entry ]
  %a = phi i8 [ 0, %entry ], [ 0, %entry ] ; expect: phi-predecessors
  %b = phi i8 [ 0, %entry ], [ 1, %side ] ; expect: phi-predecessors
  %c = phi i8 [ 0, %entry ], [ 1, %side ], [ 2, %entry ] ; expect: phi-predecessors
  %d = phi i8 [ 0, %entry ], [ 1, %join ], [ 0, %entry ] ; expect: phi-predecessors
  %sum = add i8 %fine, 1
  %e = phi i8 [ 0, %entry ], [ 1, %side ], [ 0, %entry ] ; expect: phi-position
  ret void
}

define void @dominance(i1 %c) personality ptr null {
entry:
  %a = add i8 %later, 1 ; expect: dominance
  %later = add i8 0, 0
  %b = add i8 %b, 1 ; expect: dominance
  br i1 %c, label %side, label %join
side:
  %one = add i8 0, 0
  %two = add i8 0, 0
  br label %join
join:
  %fine = phi i8 [ %one, %side ], [ 0, %entry ]
  %d = phi i8 [ 0, %side ], [ %one, %entry ] ; expect: dominance
  %e = add i8 %two, 1 ; expect: dominance
  %result = invoke i8 null() to label %returned unwind label %pad
returned:
  %again = phi i8 [ %result, %join ]
  ret void
pad:
  %exception = landingpad ptr cleanup
  %f = add i8 %result, 1 ; expect: dominance
  ret void
unreachable:
  %itself = add i8 %itself, %result
  br label %unreachable
}
