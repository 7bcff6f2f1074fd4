; A violated `align` or `nonnull` gives poison, and an offset may wrap on one side of a cast only.
target datalayout = "e-p3:32:32"
target triple = "amdgcn-amd-amdhsa"
@tls = thread_local global i32 0, align 4
@shared = addrspace(3) global [4 x i32] poison, align 4
declare ptr @identity(ptr returned) nofree nosync

define void @returned(ptr dereferenceable(16) %p, ptr align 16 dereferenceable(16) %aligned) {
  %result = call align 16 ptr @identity(ptr %p)
  %a = load i8, ptr %result ; expect: not-speculatable
  %argument = call ptr @identity(ptr align 16 %p)
  %b = load i8, ptr %argument ; expect: not-speculatable
  %defined = call noundef align 16 ptr @identity(ptr %p)
  %c = load i32, ptr %defined, align 16 ; expect: speculatable
  %satisfied = call nonnull align 16 ptr @identity(ptr %aligned)
  %d = load i32, ptr %satisfied, align 16 ; expect: speculatable
  %local = call align 4 ptr @llvm.threadlocal.address.p0(ptr align 4 @tls)
  %e = load i32, ptr %local ; expect: speculatable
  ret void
}

define void @earlier_access(ptr %p) {
  store i8 0, ptr %p
  %result = call align 16 ptr @identity(ptr %p)
  %a = load i8, ptr %result ; expect: not-speculatable
  ret void
}

define void @offsets_around_a_cast() {
  %inside = getelementptr i8, ptr addrspace(3) @shared, i32 8
  %inside.flat = addrspacecast ptr addrspace(3) %inside to ptr
  %first = getelementptr i8, ptr %inside.flat, i64 -8
  %a = load i32, ptr %first ; expect: speculatable
  %outside = getelementptr i8, ptr addrspace(3) @shared, i32 -8
  %outside.flat = addrspacecast ptr addrspace(3) %outside to ptr
  %second = getelementptr i8, ptr %outside.flat, i64 12
  %b = load i32, ptr %second ; expect: not-speculatable
  ret void
}
