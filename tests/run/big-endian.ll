target datalayout = "E-p:32:32"

; run: --function | first_byte
; stdout: i8 1
define i8 @first_byte() {
  %p = alloca i32
  store i32 16909060, ptr %p
  %result = load i8, ptr %p
  ret i8 %result
}

; run: --function | bitcast
; stdout: i16 258
define i16 @bitcast() {
  %result = bitcast <2 x i8> <i8 1, i8 2> to i16
  ret i16 %result
}
