; irlens check --fix, and the renumber pass: %3 is undefined and must stay an error.
define i32 @f(i32 %0, i32 %1) {
  %4 = mul i32 %0, 100
  %6 = add i32 %1, 7
  %5 = add i32 %4, %6
  %7 = sub i32 %5, %3
  ret i32 %7
}
