!cell = !fir.ref<i32>
func.func private @nested(!fir.box<!fir.class<none>>) // expect: fir-type

func.func @types(%p: !cell, %x: f32) {
  %through_alias = fir.load %p : !fir.ref<i32>
  %other = fir.load %p : !fir.ptr<i32> // expect: fir-type
  %sum = arith.addi %through_alias, %x : i32 // expect: fir-type
  %few = fir.coordinate_of %p, %sum : (!cell) -> !cell // expect: fir-type
  %two:2 = fir.load %p : !cell // expect: fir-type
  return
}
