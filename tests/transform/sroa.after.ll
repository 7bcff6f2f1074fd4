; passes: sroa
target datalayout = "e-i64:64"

%pair = type { i32, float }

define i32 @count(i32 %n) {
entry:
  ; the total
  br label %loop
loop:
  %sum.phi = phi i32 [ 0, %entry ], [ %new, %loop ], [ poison, %unused ]
  %new = add i32 %sum.phi, 3
  %done = icmp sgt i32 %new, %n
  br i1 %done, label %exit, label %loop
unused:
  br label %loop
exit:
  ret i32 %new
}

define float @copies(ptr %in, ptr %out) {
  %a = alloca %pair
  %b = alloca %pair
  %a.field = getelementptr inbounds i8, ptr %a, i64 4
  %a.field.1 = getelementptr inbounds i8, ptr %in, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a.field, ptr align 4 %a.field.1, i64 4, i1 false)
  %a.field.2 = getelementptr inbounds i8, ptr %b, i64 4
  %a.field.3 = getelementptr inbounds i8, ptr %a, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a.field.2, ptr align 4 %a.field.3, i64 4, i1 false)
  store i32 7, ptr %out, align 4
  %b.field = getelementptr inbounds i8, ptr %out, i64 4
  %b.field.1 = getelementptr inbounds i8, ptr %b, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %b.field, ptr align 4 %b.field.1, i64 4, i1 false)
  %second = getelementptr %pair, ptr %b, i64 0, i32 1
  %v = load float, ptr %second
  ret float %v
}

define i64 @pieces(%pair %whole) {
  %slot.part = extractvalue %pair %whole, 0
  %slot.part.1 = extractvalue %pair %whole, 1
  %slot.bitcast = bitcast float %slot.part.1 to i32
  %slot.zext = zext i32 %slot.part to i64
  %slot.zext.1 = zext i32 %slot.bitcast to i64
  %slot.shift = shl i64 %slot.zext.1, 32
  %slot.bits = or i64 %slot.zext, %slot.shift
  ret i64 %slot.bits
}

define <2 x i32> @lanes(i32 %x) {
  %slot.whole = insertelement <2 x i32> undef, i32 %x, i32 0
  %slot.whole.1 = insertelement <2 x i32> %slot.whole, i32 16843009, i32 1
  ret <2 x i32> %slot.whole.1
}

define i32 @padded({ i8, i32 } %whole) {
  %slot.part.1 = extractvalue { i8, i32 } %whole, 1
  ret i32 %slot.part.1
}

; The volatile field stays in memory, and the other leaves.
define i32 @partly(i32 %x) {
  %slot = alloca [2 x i32]
  %slot.field = getelementptr inbounds i8, ptr %slot, i64 4
  call void @llvm.memset.p0.i64(ptr align 4 %slot.field, i8 0, i64 4, i1 false)
  %second = getelementptr i32, ptr %slot, i64 1
  %b = load volatile i32, ptr %second
  %sum = add i32 0, %b
  ret i32 %sum
}

define i32 @through_phi(i1 %c, ptr %other) {
entry:
  br i1 %c, label %elsewhere, label %merge
elsewhere:
  %v.early.1 = load i32, ptr %other, align 4
  br label %merge
merge:
  %v = phi i32 [ 5, %entry ], [ %v.early.1, %elsewhere ]
  ret i32 %v
}

define i32 @pointer_to_slot() {
  call i32 @escapes(i1 true, ptr null, i64 0, ptr null)
  %6 = add i32 %1, 4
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
  store x86_fp80 0xK3FFF8000000000000000, ptr %p
  ret x86_fp80 0xK3FFF8000000000000001
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
