; passes: forward-loads
; `!nofpclass` makes a NaN poison, and the users of %second must still see the NaN.
define float @merge(ptr %p) {
  %first = load float, ptr %p
  ret float %first
}

!0 = !{i32 3}
