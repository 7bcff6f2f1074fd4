; passes: sroa
; Each slot of a chain goes once its reader has become a typed load.
define i32 @chain(ptr %from) {
  %a = alloca { i32, i32 }
  %b = alloca { i32, i32 }
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %v = load i32, ptr %b
  ret i32 %v
}

; The uninitialized bytes still overwrite those of %to, which may be poison.
define void @padding(ptr %to) {
  %slot = alloca { i8, i16 }
  %second = getelementptr i8, ptr %slot, i64 2
  store i8 1, ptr %slot
  store i16 2, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 4, i1 false)
  ret void
}
