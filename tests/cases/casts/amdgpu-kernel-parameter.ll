; The host can pass a kernel no pointer into local or private memory. A caller on the device can.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr align 4 dereferenceable(4) %p, i1 %c) local_unnamed_addr {
entry:
  br i1 %c, label %then, label %done
then:
  %global = addrspacecast ptr %p to ptr addrspace(1)
  %v = load i32, ptr addrspace(1) %global
  br label %done
done:
  ret void
}

define amdgpu_kernel void @without_attributes(ptr align 4 dereferenceable(4) %p, i1 %c) {
entry:
  br i1 %c, label %then, label %done
then:
  %global = addrspacecast ptr %p to ptr addrspace(1)
  %v = load i32, ptr addrspace(1) %global
  br label %done
done:
  ret void
}

define void @callee(ptr align 4 dereferenceable(4) %p, i1 %c) local_unnamed_addr {
entry:
  br i1 %c, label %then, label %done
then:
  %global = addrspacecast ptr %p to ptr addrspace(1)
  %v = load i32, ptr addrspace(1) %global ; expect: speculated-cast-load
  br label %done
done:
  ret void
}
