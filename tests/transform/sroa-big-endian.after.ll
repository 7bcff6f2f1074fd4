; passes: sroa
target datalayout = "E"

define i8 @first_byte(i32 %x) {
  %slot.shift = lshr i32 %x, 24
  %slot.trunc = trunc i32 %slot.shift to i8
  ret i8 %slot.trunc
}
