; passes: sroa
target datalayout = "e-i64:64"

%pair = type { i32, float }

define i32 @count(i32 %n) {
entry:
  %sum = alloca i32 ; the total
  call void @llvm.lifetime.start.p0(ptr %sum)
  store i32 0, ptr %sum
  br label %loop
loop:
  %old = load i32, ptr %sum
  %new = add i32 %old, 3
  store i32 %new, ptr %sum
  %done = icmp sgt i32 %new, %n
  br i1 %done, label %exit, label %loop
unused:
  %never = load i32, ptr %sum
  br label %loop
exit:
  %result = load i32, ptr %sum
  ret i32 %result
}

define float @copies(ptr %in, ptr %out) {
  %a = alloca %pair
  %b = alloca %pair
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a, ptr align 8 %in, i64 8, i1 false)
  store i32 7, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %b, ptr align 4 %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %out, ptr align 4 %b, i64 8, i1 false)
  %second = getelementptr %pair, ptr %b, i64 0, i32 1
  %v = load float, ptr %second
  ret float %v
}

define i64 @pieces(%pair %whole) {
  %slot = alloca %pair, align 8
  store %pair %whole, ptr %slot
  %bits = load i64, ptr %slot
  ret i64 %bits
}

define <2 x i32> @lanes(i32 %x) {
  %slot = alloca <2 x i32>
  call void @llvm.memset.p0.i64(ptr %slot, i8 1, i64 8, i1 false)
  store i32 %x, ptr %slot
  %v = load <2 x i32>, ptr %slot
  ret <2 x i32> %v
}

define i32 @padded({ i8, i32 } %whole) {
  %slot = alloca { i8, i32 }
  store { i8, i32 } %whole, ptr %slot
  %empty = load [4000000000 x {}], ptr %slot
  %again = load { i8, i32 }, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 4
  %v = load i32, ptr %second
  ret i32 %v
}

; The volatile field stays in memory, and the other leaves.
define i32 @partly(i32 %x) {
  %slot = alloca [2 x i32]
  call void @llvm.memset.p0.i64(ptr align 4 %slot, i8 0, i64 8, i1 false)
  %second = getelementptr i32, ptr %slot, i64 1
  %a = load i32, ptr %slot
  %b = load volatile i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @through_phi(i1 %c, ptr %other) {
entry:
  %slot = alloca i32
  store i32 5, ptr %slot
  br i1 %c, label %elsewhere, label %merge
elsewhere:
  br label %merge
merge:
  %p = phi ptr [ %slot, %entry ], [ %other, %elsewhere ]
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @pointer_to_slot() {
  %1 = alloca i32
  %2 = alloca ptr
  store ptr %1, ptr %2
  %3 = load ptr, ptr %2
  store i32 4, ptr %3
  call i32 @escapes(i1 true, ptr null, i64 0, ptr null)
  %5 = load i32, ptr %1
  %6 = add i32 %4, %5
  ret i32 %6
}

; None of these slots can go.
define i32 @escapes(i1 %c, ptr %p, i64 %i, ptr %unknown) {
  %passed = alloca i32
  %indexed = alloca [4 x i32]
  %punned = alloca ptr
  %chosen = alloca i32
  store ptr %passed, ptr %p
  %element = getelementptr i32, ptr %indexed, i64 %i
  store i32 1, ptr %element
  store ptr %p, ptr %punned
  %bits = load i64, ptr %punned
  %either = select i1 %c, ptr %chosen, ptr %unknown
  %v = load i32, ptr %either
  ret i32 %v
}

; Two constants that one `double` is nearest to.
define x86_fp80 @close_constants(ptr %p) {
  %slot = alloca x86_fp80
  store x86_fp80 0xK3FFF8000000000000000, ptr %p
  store x86_fp80 0xK3FFF8000000000000001, ptr %slot
  %v = load x86_fp80, ptr %slot
  ret x86_fp80 %v
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
