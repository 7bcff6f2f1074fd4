; The warning needs a conditional load that LLVM 22 proves only by trusting the cast.
@flag = global i8 0

define i8 @unconditional(ptr dereferenceable(1) %p, i1 %c) {
start:
  %cast = addrspacecast ptr %p to ptr addrspace(2)
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %v = load i8, ptr addrspace(2) %cast ; expect: not-speculatable
  ret i8 %v
}

define void @earlier_accesses(ptr %p, ptr %q, i1 %c) {
start:
  store i32 0, ptr %p
  %q.early = addrspacecast ptr %q to ptr addrspace(2)
  store i32 0, ptr addrspace(2) %q.early
  br i1 %c, label %then, label %end
then:
  %p.cast = addrspacecast ptr %p to ptr addrspace(2)
  %other.space = load i32, ptr addrspace(2) %p.cast ; expect: not-speculatable speculated-cast-load
  %q.late = addrspacecast ptr %q to ptr addrspace(2)
  %same.space = load i32, ptr addrspace(2) %q.late ; expect: speculatable
  br label %end
end:
  ret void
}

define void @constant_and_select(ptr addrspace(2) dereferenceable(1) %p, i1 %c, i1 %d) {
start:
  br i1 %c, label %then, label %end
then:
  %a = load i8, ptr addrspace(2) addrspacecast (ptr @flag to ptr addrspace(2)) ; expect: not-speculatable speculated-cast-load
  %either = select i1 %d, ptr addrspace(2) %p, ptr addrspace(2) addrspacecast (ptr @flag to ptr addrspace(2))
  %b = load i8, ptr addrspace(2) %either ; expect: not-speculatable speculated-cast-load
  br label %end
end:
  ret void
}
