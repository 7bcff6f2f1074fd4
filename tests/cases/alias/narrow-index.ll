target datalayout = "e-p271:32:32"

; The offset is zero in the 32 bits of %p, but not in the 64 bits of %wide.
define void @four_gibibytes(ptr addrspace(271) %p) {
  %wide = addrspacecast ptr addrspace(271) %p to ptr
  %far = getelementptr i8, ptr %wide, i64 4294967296
  store i32 1, ptr %wide
  store i32 2, ptr %far
  ; alias: may
  ret void
}

define void @small_offset(ptr addrspace(271) %p) {
  %wide = addrspacecast ptr addrspace(271) %p to ptr
  %near = getelementptr i8, ptr %wide, i64 2
  store i32 1, ptr %wide
  store i32 2, ptr %near
  ; alias: partial
  ret void
}
