// One error for each mistake, and none in the lines around it.
func.func @mistakes(%p: !fir.ref<i32>) {
  %a = fir.load %p // expect: syntax
  %b = fir.load : !fir.ref<i32> // expect: syntax
  fir.store %a %p : !fir.ref<i32> // expect: syntax
  %c = fir.convert %a : (i32 -> i64 // expect: syntax
  %d = fir.alloca !fir.array<4xf32 // expect: syntax
  %e = fir.alloca i32 {uniq_name = } // expect: syntax
  %f = fir.alloca i32 {uniq_name = "open} // expect: syntax
  %g = fir.alloca !fir.rfe<i32> // expect: syntax
  %h = fir.alloca i32 {pinned, pinned} // expect: syntax
  %i = other.op (%a, %b : i32 // expect: syntax
  %j = arith.addi %a, %b : i32
  %k = fir.declare %p storage(%p + 4) {uniq_name = "k"} : (!fir.ref<i32>) -> !fir.ref<i32> // expect: syntax
  return
}

func.func @unclosed() { // expect: syntax
  return

func.func @inner(%c: i1) {
  fir.if %c {
    fir.if %c { // expect: syntax
      fir.result
  }
  return
}

func.func @after() {
  return
}
} // expect: syntax

// -----

module { // expect: syntax
  func.func private @f()
