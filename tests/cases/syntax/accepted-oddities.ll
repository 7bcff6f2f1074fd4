; Valid, though odd. Of two groups with one number, only the last counts.
declare void @callee()

define void @caller() {
  call void @callee() #0
  ret void
}

attributes #0 = { speculatable }
attributes #0 = { nounwind }
