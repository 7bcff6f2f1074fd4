// Values, blocks, symbols and aliases.
!real = f32
!real = f64 // expect: fir-redefinition
func.func private @early(!late) // expect: fir-undefined
!late = i32
func.func private @missing(!nowhere) // expect: fir-undefined
func.func private @located() loc(#defined_below)

fir.global @twice : i32
fir.global @twice : i32 // expect: fir-redefinition

func.func @values(%n: index, %c: i1) {
  %n = arith.constant 1 : index // expect: fir-redefinition
  %pair:2 = some.pair : index, index
  %sum = arith.addi %pair#1, %pair#2 : index // expect: fir-undefined
  fir.do_loop %i = %n to %limit step %n { // expect: fir-undefined
    %inner = arith.addi %i, %i : index
    %c = arith.constant true // expect: fir-redefinition
  }
  %outside = arith.addi %inner, %n : index // expect: fir-undefined
  %same = fir.if %c -> index {
    %same = arith.constant 2 : index
    fir.result %same : index
  } else {
    fir.result %n : index
  }
  %early = arith.addi %later, %n : index // expect: fir-dominance
  %later = arith.constant 3 : index
  return
}

func.func @blocks(%c: i1) -> i32 {
  cf.cond_br %c, ^left, ^nowhere // expect: fir-undefined
^use:
  return %value : i32
^left:
  %value = arith.constant 1 : i32
  cf.cond_br %c, ^use, ^right
^right:
  cf.br ^use
^right: // expect: fir-redefinition
  cf.br ^use
}

func.func @paths(%c: i1) -> i32 {
  cf.cond_br %c, ^define, ^join
^define:
  %value = arith.constant 1 : i32
  cf.br ^join
^join:
  return %value : i32 // expect: fir-dominance
}

func.func @symbols() {
  func.call @absent() : () -> () // expect: fir-undefined
  fir.call @absent() : () -> () // expect: fir-unresolved-symbol
  fir.call @symbols() : () -> ()
  return
}

// Each module has symbols of its own.
module @inner {
  fir.global @twice : i32
  func.func @symbols() {
    func.call @values() : () -> () // expect: fir-undefined
    return
  }
}
#defined_below = loc("a.f90":1:1)

// -----

// Nothing carries over from the part above.
!real = f32
fir.global @twice : !real
