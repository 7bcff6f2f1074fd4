; llvm-version: 23
module asm(target_features: "+sse2", target_cpu: "x86-64")
    "nop"
    "ret"
module asm "a" "b"
module asm(target_os: "linux") "nop" ; expect: syntax
@rounded = global { float, half, x86_fp80 } { float 0.1, half 0.1, x86_fp80 1.000000e-01 }
@reinterpreted = global bfloat 0xH3C00
@bytes = global [2 x b8] c"ab"
@overflow = global double 1.0e400 ; expect: invalid-constant
@underflow = global float 1.0e-46 ; expect: invalid-constant
@short_pattern = global float f0x3c00 ; expect: invalid-constant
@inexact_pattern = global float 0x3FB999999999999A ; expect: invalid-constant
declare void @destroy(ptr dead_on_return(4), ptr dead_on_return) flatten noipa nooutline
declare void @no_bytes(ptr dead_on_return(0)) ; expect: attribute-syntax
declare void @target() memory(readwrite, target_mem: none, target_mem1: read)
declare void @target_late() memory(target_mem0: read, target_mem: none) ; expect: attribute-syntax
declare void @float_modes() denormal_fpenv(float: dynamic|positivezero)
declare void @unknown_mode() denormal_fpenv(flush) ; expect: syntax
declare void @two_defaults() denormal_fpenv(ieee, ieee) ; expect: syntax
declare void @preferred() align 4 prefalign(16)
declare void @preferred_odd() prefalign(3) ; expect: invalid-number
declare void @never_released(ptr nofreeobj) ; expect: syntax

define void @instructions(i32 %n, ptr %p) {
  %a = uitofp fast nneg i32 %n to float
  %b = uitofp nneg fast i32 %n to float ; expect: syntax
  %c = atomicrmw fmaximumnum ptr %p, float 1.0 monotonic
  %d = atomicrmw volatile elementwise add ptr %p, <2 x i32> zeroinitializer monotonic
  %e = load elementwise <2 x i32>, ptr %p ; expect: syntax
  ret void
}

!0 = !DIBasicType(name: "int", file: !1, line: 3)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !DISubprogram(name: "f", spFlags: 0) ; expect: unsupported-syntax
!3 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, dialect: 0) ; expect: metadata-field
