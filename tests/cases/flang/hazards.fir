// What Flang 22 accepts, and tags wrongly.
!block = !fir.ref<!fir.array<8xi8>>
!byte = !fir.ref<i8>
fir.global common @a_(dense<0> : vector<8xi8>) : !fir.array<8xi8>
fir.global common @b_(dense<0> : vector<8xi8>) : !fir.array<8xi8>
func.func @views() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = fir.address_of(@a_) : !block
  %again = fir.address_of(@a_) : !block
  %b = fir.address_of(@b_) : !block
  %first = fir.coordinate_of %a, %c0 : (!block, index) -> !byte
  %second = fir.coordinate_of %again, %c1 : (!block, index) -> !byte
  %x = fir.declare %first storage(%a[0]) {fortran_attrs = #fir.var_attrs<target>, uniq_name = "_QMoneEx"} : (!byte, !block) -> !byte
  %y = fir.declare %first storage(%again[0]) {uniq_name = "_QMtwoEy"} : (!byte, !block) -> !byte // expect: tbaa-conflict
  %beside = fir.declare %second storage(%a[1]) {uniq_name = "_QMtwoEbeside"} : (!byte, !block) -> !byte
  %astray = fir.declare %second storage(%b[1]) {uniq_name = "_QMtwoEastray"} : (!byte, !block) -> !byte // expect: storage-offset
  return
}
