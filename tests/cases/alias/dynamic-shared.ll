target triple = "nvptx64-nvidia-cuda"
@keys = external addrspace(3) global [0 x i32]
@counts = external addrspace(3) global [0 x i32]
@tile = internal addrspace(3) global [4 x i32] undef

define void @kernel() {
  store i32 1, ptr addrspace(3) @keys
  store i32 2, ptr addrspace(3) @counts
  ; alias: may dynamic shared memory
  store i32 3, ptr addrspace(3) @tile
  ; alias: no different objects
  ret void
}
