; passes: export
target datalayout = "e-as:1:4-i64:64"

%image = type opaque("spirv.Image", void, i32 1, i32 0)
@event = global opaque("spirv.Event") zeroinitializer

declare i64 @llvm.psub.i64.p0.p0(ptr, ptr)

define i64 @length(ptr captures(none) %start, ptr nocapture %other, %image %unused) {
  %end = getelementptr i8, ptr %start, i64 4
  %d = tail call i64 @llvm.psub.i64.p0.p0(ptr %end, ptr %start) ; bytes
  ret i64 %d
}

define i64 @caller(ptr noundef captures(none) %p, ptr captures(none) %q) noinline optnone {
  %d = call i64 @length(ptr captures(none) %p, ptr %q, %image poison)
  ret i64 %d
}
