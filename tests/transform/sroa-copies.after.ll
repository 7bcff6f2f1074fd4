; passes: sroa
; Each slot of a chain goes once its reader has become a typed load.
define i32 @chain(ptr %from) {
  %a.copy = load i32, ptr %from, align 1
  ret i32 %a.copy
}

; The uninitialized bytes still overwrite those of %to, which may be poison.
define void @padding(ptr %to) {
  store i8 1, ptr %to, align 1
  %slot.field = getelementptr inbounds i8, ptr %to, i64 1
  store i8 undef, ptr %slot.field, align 1
  %slot.field.1 = getelementptr inbounds i8, ptr %to, i64 2
  store i16 2, ptr %slot.field.1, align 1
  ret void
}
