; Text that LLVM 23 accepts and LLVM 22 rejects is marked, once for each kind.
module asm(target_cpu: "x86-64") "nop" ; expect: newer-syntax
@byte = global b8 7 ; expect: newer-syntax
@one = global half f0x3c00 ; expect: newer-syntax
@scaled = global float 0x1.fp13
@limits = global [3 x float] [float +inf, float -qnan, float +nan(0x1)]
@tenth = global float 0.1 ; expect: newer-syntax
declare void @modes() denormal_fpenv(preservesign|ieee, float: ieee) ; expect: newer-syntax

define float @flags(i32 %n, ptr %p) {
  %far = addrspacecast nonnull ptr %p to ptr addrspace(1) ; expect: error
  %x = sitofp nsz i32 %n to float ; expect: newer-syntax
  ret float %x
}
