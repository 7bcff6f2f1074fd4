; passes: forward-loads
; If half of the memory is poison, all of `%whole` is, but only one lane of `%lanes`.
define <2 x i32> @narrower(ptr %p) {
  %whole = load i64, ptr %p
  %lanes = load <2 x i32>, ptr %p
  ret <2 x i32> %lanes
}

define i64 @wider(ptr %p) {
  %lanes = load <2 x i32>, ptr %p
  %joined = bitcast <2 x i32> %lanes to i64
  ret i64 %joined
}
