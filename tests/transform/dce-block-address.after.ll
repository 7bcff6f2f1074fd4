; passes: dce
; The block can go once the only use of its address has.
define void @f() {
  ret void
}
