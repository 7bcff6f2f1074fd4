; Expected: an error on @g. This is a lit test with a pasted banner, not a pass log.
; RUN: opt -S -print-after-all -passes=dce %s 2>&1 | FileCheck %s
; *** IR Dump After DCEPass on f ***
define i32 @f() {
  call void @g() ; expect: error
  ret i32 0
}
