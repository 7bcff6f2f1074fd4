; passes: export
target datalayout = "e-i64:64"

%image = type target("spirv.Image", void, 1, 0)
@event = global target("spirv.Event") zeroinitializer

define i64 @length(ptr %start, ptr nocapture %other, %image %unused) {
  %end = getelementptr i8, ptr %start, i64 4
  %d.lhs = ptrtoint ptr %end to i64
  %d.rhs = ptrtoint ptr %start to i64
  %d = sub i64 %d.lhs, %d.rhs ; bytes
  ret i64 %d
}

define i64 @caller(ptr noundef %p, ptr captures(none) %q) noinline optnone {
  %d = call i64 @length(ptr %p, ptr %q, %image poison)
  ret i64 %d
}
