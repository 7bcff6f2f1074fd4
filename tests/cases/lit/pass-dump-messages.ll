warning: overriding the module target triple with x86_64-pc-linux-gnu [-Woverride-module]
Running analysis: TargetIRAnalysis on f
 Running pass 1 LoopRotatePass on loop %loop in function f
; *** IR Dump After LoopRotatePass on loop %loop in function f ***
 (loop: %loop)
define void @f() {
  br label %loop
loop:
  br label %loop
}
remark: a.c:8:93: load eliminated by PRE
remark: a.c:9:1: load eliminated by PRE
; *** IR Dump After LICMPass on loop %loop in function f ***

; Preheader:
  br label %loop

; Loop:
loop:
  br label %loop
Running pass: LICMPass on loop %loop in function f
a.c:7:46: remark: hoisting zext [-Rpass=licm]
    7 | void f(int n) { for (;;) a[n] = 0; }
      |                           ^
*** IR Dump Before DummyCGSCCPass (DummyCGSCCPass) ***
Printing <null> Function
*** IR Dump After X86 DAG->DAG Instruction Selection (x86-isel) on f ***
# Machine code for function f: IsSSA, TracksLiveness
Function Live Ins: $edi in %0

bb.0 (%ir-block.1):
  liveins: $edi
  %0:gr32 = COPY $edi
  $eax = COPY %0:gr32
  RET 0, $eax

# End machine code for function f.

; *** IR Dump After SROAPass on g ***
@v = global i8 , ; expect: syntax
define void @g() {
  retrun void ; expect: syntax
}
===-------------------------------------------------------------------------===
                        Analysis execution timing report
