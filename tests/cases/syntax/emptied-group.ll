; LLVM drops an alignment of 0, and then finds the group empty.
declare void @f() #0
attributes #0 = { alignstack=0 } ; expect: attribute-syntax
