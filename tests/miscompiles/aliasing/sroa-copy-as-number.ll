; unchanged by: sroa
; A copy as one i16 would spread the poison byte. @f returns 7.
define i8 @f(ptr %from, ptr %to) {
  %t = alloca [2 x i8]
  %second = getelementptr i8, ptr %from, i64 1
  store i8 poison, ptr %from
  store i8 7, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 2, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 2, i1 false)
  %at = getelementptr i8, ptr %to, i64 1
  %v = load i8, ptr %at
  ret i8 %v
}
