target datalayout = "e-p3:32:32-as:0:1:4" ; expect: not-in-llvm
target triple = "amdgpu9.42-amd-amdhsa"
@tile = addrspace(3) global i32 poison

define void @casts(ptr addrspace(3) %local, ptr %flat) {
  %a = addrspacecast ptr addrspace(3) %local to ptr
  %b = addrspacecast ptr %flat to ptr addrspace(5)
  %c = addrspacecast ptr addrspace(3) %local to ptr addrspace(5) ; expect: unsupported-cast
  store i32 0, ptr addrspace(1) addrspacecast (ptr addrspace(3) @tile to ptr addrspace(1)) ; expect: unsupported-cast
  ret void
}
