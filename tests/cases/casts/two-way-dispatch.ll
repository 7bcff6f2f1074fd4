; The proposal's situation: a branch picks the address space, and only one cast is in a group.
target datalayout = "e-as:1:4" ; expect: not-in-llvm

define i16 @dispatch(ptr addrspace(4) dereferenceable(2) %any, i1 %is.near) {
start:
  br i1 %is.near, label %near, label %far
near:
  %near.ptr = addrspacecast ptr addrspace(4) %any to ptr addrspace(3)
  %a = load i16, ptr addrspace(3) %near.ptr, align 1 ; expect: not-speculatable speculated-cast-load
  ret i16 %a
far:
  %far.ptr = addrspacecast ptr addrspace(4) %any to ptr addrspace(1)
  %b = load i16, ptr addrspace(1) %far.ptr, align 1 ; expect: speculatable
  ret i16 %b
}

; With the default alignment LLVM cannot prove either load, so there is nothing to warn of.
define i16 @unaligned(ptr addrspace(4) dereferenceable(2) %any, i1 %is.near) {
start:
  br i1 %is.near, label %near, label %far
near:
  %near.ptr = addrspacecast ptr addrspace(4) %any to ptr addrspace(3)
  %a = load i16, ptr addrspace(3) %near.ptr ; expect: not-speculatable
  ret i16 %a
far:
  %far.ptr = addrspacecast ptr addrspace(4) %any to ptr addrspace(1)
  %b = load i16, ptr addrspace(1) %far.ptr ; expect: not-speculatable
  ret i16 %b
}
