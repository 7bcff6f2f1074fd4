; llvm-version: 14
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare i8* @llvm.ptrmask.p0i8.i32(i8*, i32)
declare i32 @llvm.arm.ldrex.p0i32(i32*)

define void @f(i8* %p, i32* %q) {
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %p)
  %masked = call i8* @llvm.ptrmask.p0i8.i32(i8* %p, i32 -4)
  %loaded = call i32 @llvm.arm.ldrex.p0i32(i32* %q)
  call void @llvm.trap() ; expect: undefined-global
  ret void
}
