; An alloca lies in local memory, so NVPTX's passes cast it there.
target triple = "nvptx64-nvidia-cuda"

define void @f(i1 %c) {
entry:
  %slot = alloca i32
  br i1 %c, label %then, label %done
then:
  %local = addrspacecast ptr %slot to ptr addrspace(5)
  %a = load i32, ptr addrspace(5) %local
  %shared = addrspacecast ptr %slot to ptr addrspace(3)
  %b = load i32, ptr addrspace(3) %shared ; expect: speculated-cast-load
  br label %done
done:
  ret void
}

; The host passes pointers to global memory. What it passes by value lies elsewhere.
define ptx_kernel void @kernel(ptr align 4 dereferenceable(4) %p, ptr byval(i32) align 4 %copy, i1 %c) local_unnamed_addr {
entry:
  br i1 %c, label %then, label %done
then:
  %global = addrspacecast ptr %p to ptr addrspace(1)
  %a = load i32, ptr addrspace(1) %global
  %wrong = addrspacecast ptr %copy to ptr addrspace(1)
  %b = load i32, ptr addrspace(1) %wrong ; expect: speculated-cast-load
  br label %done
done:
  ret void
}
