; The hazard of a guarded load, before SROA and after SimplifyCFG.
target triple = "amdgcn-amd-amdhsa"
@tile = addrspace(3) global i32 poison
declare i1 @llvm.amdgcn.is.shared(ptr)
declare void @change(ptr)

define i32 @already_speculated(ptr align 4 dereferenceable(8) %p) {
  %is.shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  %shared = addrspacecast ptr %p to ptr addrspace(3)
  %field = getelementptr inbounds i8, ptr addrspace(3) %shared, i32 4
  %v = load i32, ptr addrspace(3) %field ; expect: speculated-cast-load
  %next = add i32 %v, 1
  %result = select i1 %is.shared, i32 %next, i32 0
  ret i32 %result
}

define i32 @always_used(ptr align 4 dereferenceable(4) %p, i1 %c) {
  %shared = addrspacecast ptr %p to ptr addrspace(3)
  %v = load i32, ptr addrspace(3) %shared
  %next = add i32 %v, 1
  %result = select i1 %c, i32 %next, i32 %v
  ret i32 %result
}

define i32 @llvm_cannot_have_moved_it(ptr %p, i1 %c) {
  %shared = addrspacecast ptr %p to ptr addrspace(3)
  %v = load i32, ptr addrspace(3) %shared
  %result = select i1 %c, i32 %v, i32 0
  ret i32 %result
}

define void @through_slots(ptr align 4 dereferenceable(8) %p, i1 %c) {
entry:
  %slot = alloca ptr, addrspace(5)
  %cast.slot = alloca ptr addrspace(3), addrspace(5)
  %p.addr = addrspacecast ptr addrspace(5) %slot to ptr
  store ptr %p, ptr %p.addr
  br i1 %c, label %then, label %done
then:
  %reloaded = load ptr, ptr %p.addr
  %shared = addrspacecast ptr %reloaded to ptr addrspace(3)
  store ptr addrspace(3) %shared, ptr addrspace(5) %cast.slot
  %local = load ptr addrspace(3), ptr addrspace(5) %cast.slot
  %inside = getelementptr i8, ptr addrspace(3) %local, i32 4
  %a = load i32, ptr addrspace(3) %inside ; expect: speculated-cast-load
  %beyond = getelementptr i8, ptr addrspace(3) %local, i32 8
  %b = load i32, ptr addrspace(3) %beyond
  %kept = load volatile i32, ptr addrspace(3) %shared
  br label %done
done:
  ret void
}

define void @slot_may_change(ptr align 4 dereferenceable(4) %p, i1 %c) {
entry:
  %slot = alloca ptr, addrspace(5)
  %p.addr = addrspacecast ptr addrspace(5) %slot to ptr
  store ptr %p, ptr %p.addr
  call void @change(ptr %p.addr)
  br i1 %c, label %then, label %done
then:
  %reloaded = load ptr, ptr %p.addr
  %shared = addrspacecast ptr %reloaded to ptr addrspace(3)
  %v = load i32, ptr addrspace(3) %shared
  br label %done
done:
  ret void
}

define void @round_trip(i1 %c) {
entry:
  %generic = addrspacecast ptr addrspace(3) @tile to ptr
  br i1 %c, label %then, label %done
then:
  %shared = addrspacecast ptr %generic to ptr addrspace(3)
  %v = load i32, ptr addrspace(3) %shared
  br label %done
done:
  ret void
}
