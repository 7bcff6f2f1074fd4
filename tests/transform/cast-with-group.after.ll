; passes: speculate,licm,sroa
; With the group, each load is speculated through its cast.
target datalayout = "e-as:0:1"

@shared = addrspace(1) global i32 7, align 4

define i32 @simplifycfg(ptr align 4 dereferenceable(4) %p, i1 %c) {
entry:
  %q = addrspacecast ptr %p to ptr addrspace(1)
  %v = load i32, ptr addrspace(1) %q, align 4
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

define void @licm(ptr noalias align 4 dereferenceable(4) %p, ptr noalias %out, i64 %n) {
entry:
  %q = addrspacecast ptr %p to ptr addrspace(1)
  %v = load i32, ptr addrspace(1) %q, align 4
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %exit
body:
  %slot = getelementptr i32, ptr %out, i64 %i
  store i32 %v, ptr %slot, align 4
  %next = add i64 %i, 1
  br label %loop
exit:
  ret void
}

define i32 @sroa(i1 %c, i32 %x) {
  %v.false = load i32, ptr addrspace(1) @shared, align 4
  %v = select i1 %c, i32 %x, i32 %v.false
  ret i32 %v
}
