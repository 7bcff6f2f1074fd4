; unchanged by: forward-loads
; All zero-sized shared arrays start at one address, so the load gives 2.
target triple = "amdgcn-amd-amdhsa"
@keys = external addrspace(3) global [0 x i32], align 4
@counts = external addrspace(3) global [0 x i32], align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(3) @keys
  store i32 2, ptr addrspace(3) @counts
  %v = load i32, ptr addrspace(3) @keys
  store i32 %v, ptr addrspace(1) %out
  ret void
}
