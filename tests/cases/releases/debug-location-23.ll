; llvm-version: 23
define void @f() {
    #dbg_label(!0, !0) ; expect: invalid-debug-info
  ret void, !dbg !0 ; expect: invalid-debug-info
}

!0 = !{}
