; Where attributes stand, and what their arguments say.
declare noundef range(i8 -128, 255) i8 @sound(ptr nocapture readonly align(8), ptr captures(address, ret: provenance) initializes((0, 4), (8, 12)), float nofpclass(nan sub)) argmemonly nounwind uwtable(sync) align 16
declare void @spaced() memory(read, argmem : readwrite) #0
attributes #0 = { alignstack=8 "key"="value" "flag" }

declare void @misplaced(ptr nounwind) ; expect: error
declare void @odd(ptr align 3) ; expect: error
declare void @nothing(ptr dereferenceable(0)) ; expect: error
declare void @unknown_access() memory(raed) ; expect: error
declare void @late_default() memory(argmem: read, write) ; expect: error
declare void @both(ptr captures(none, address)) ; expect: error
declare void @touching(ptr initializes((0, 4), (4, 8))) ; expect: error
declare void @too_wide(i8 range(i8 0, 256)) ; expect: error
declare void @no_class(float nofpclass(0)) ; expect: error
declare ptr @same_index(i64) allocsize(0, 0) ; expect: error
attributes #1 = { #0 } ; expect: error
