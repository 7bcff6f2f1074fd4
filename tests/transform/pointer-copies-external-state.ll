; passes: pointer-copies
target datalayout = "pe1:64:64"

; An integer copy leaves the pointer's external state behind.
define void @copy(ptr %from, ptr %to, ptr addrspace(1) %p) {
  store ptr addrspace(1) %p, ptr %from
  %bits = load i64, ptr %from
  store i64 %bits, ptr %to
  ret void
}
