; passes: dce
; The block can go once the only use of its address has.
define void @f() {
  %unused = ptrtoint ptr blockaddress(@f, %orphan) to i64
  ret void
orphan:
  ret void
}
