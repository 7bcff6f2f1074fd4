// The rules of Flang's verifier for declares.
!f = !fir.ref<f32>
!v = !fir.ref<!fir.array<4xf32>>
!s = !fir.ref<!fir.char<1,?>>
!bytes = !fir.ref<!fir.array<8xi8>>
!words = !fir.ref<!fir.array<2xi32>>
func.func @rules(%f: !f, %v: !v, %s: !s, %n: index, %bytes: !bytes, %words: !words) {
  %one = fir.shape %n : (index) -> !fir.shape<1>
  %two = fir.shape %n, %n : (index, index) -> !fir.shape<2>
  %0 = fir.declare %f : (!f) -> !f // expect: fir-declare
  %1 = fir.declare %f typeparams %n {uniq_name = "a"} : (!f, index) -> !f // expect: fir-declare
  %2 = fir.declare %s {uniq_name = "a"} : (!s) -> !s // expect: fir-declare
  %3 = fir.declare %v {uniq_name = "a"} : (!v) -> !v // expect: fir-declare
  %4 = fir.declare %v(%two) {uniq_name = "a"} : (!v, !fir.shape<2>) -> !v // expect: fir-declare
  %5 = fir.declare %v(%one) {uniq_name = "a"} : (!v, !fir.shape<1>) -> !v
  %6 = fir.declare %n {uniq_name = "a"} : (index) -> index // expect: fir-declare
  %7 = fir.declare %f {fortran_attrs = #fir.var_attrs<tagret>, uniq_name = "a"} : (!f) -> !f // expect: fir-declare
  %8:2 = hlfir.declare %s typeparams %n {uniq_name = "a"} : (!s, index) -> (!s, !s) // expect: fir-declare
  %9:2 = hlfir.declare %s typeparams %n {uniq_name = "a"} : (!s, index) -> (!fir.boxchar<1>, !s)

  %10 = fir.declare %f storage(%words[0]) {uniq_name = "a"} : (!f, !words) -> !f // expect: fir-declare
  %11 = fir.declare %f storage(%bytes[9]) {uniq_name = "a"} : (!f, !bytes) -> !f // expect: fir-declare
  %12 = fir.declare %f storage(%bytes[8]) {uniq_name = "a"} : (!f, !bytes) -> !f // expect: storage-overrun
  %13 = fir.declare %f storage(%bytes[4]) {uniq_name = "a"} : (!f) -> !f // expect: fir-type
  %14 = fir.declare %f {storage_offset = 4 : ui64, uniq_name = "a"} : (!f) -> !f // expect: fir-declare
  %15 = fir.declare %f (storage %words+4) {uniq_name = "a"} : (!f) -> !f // expect: not-in-llvm
  %16 = "fir.declare"(%f, %bytes) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 1>, storage_offset = 6 : ui64, uniq_name = "a"}> : (!f, !bytes) -> !f // expect: storage-overrun
  return
}
