target datalayout = "e-as:0:1"
@value = global i32 7

; run: --function | grouped_cast
; stdout: i32 7
define i32 @grouped_cast() {
  %cast = addrspacecast ptr @value to ptr addrspace(1)
  %loaded = load i32, ptr addrspace(1) %cast
  ret i32 %loaded
}

; run: --function | unknown_cast
; status: 125
; stderr: address space
define i32 @unknown_cast() {
  %cast = addrspacecast ptr @value to ptr addrspace(2)
  %loaded = load i32, ptr addrspace(2) %cast
  ret i32 %loaded
}
