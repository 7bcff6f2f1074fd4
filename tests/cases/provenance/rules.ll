; Each rule of the provenance proposal, and what the LangRef adds to them.
@A = global [4 x i8] zeroinitializer
@B = global [4 x i8] zeroinitializer
@Object = global [16 x [4 x i8]] zeroinitializer
@second = alias i8, getelementptr (i8, ptr @A, i64 1)
declare noalias ptr @malloc(i64)
declare ptr @same(ptr returned)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64)

define i8 @huge_index(i32 %huge) {
  %p = getelementptr [4 x i8], ptr @A, i32 0, i32 %huge
  ; hover: `@A` (line 2), at offset `%huge`: a global variable of 4 bytes. Path: `%p` ← `@A`
  %v = load i8, ptr %p
  ret i8 %v
}

define void @two_spellings_of_one_index(i64 %x, i64 %y) {
  %a = mul i64 %x, 4
  %b = add i64 %y, %a
  %c = getelementptr [4 x i8], ptr @Object, i64 0, i64 %b
  %d = getelementptr [4 x i8], ptr @Object, i64 %x, i64 %y
  ; hover: at offset 4 × `%x` + `%y`
  store i8 0, ptr %c
  store i8 1, ptr %d
  ; alias: must
  ret void
}

define void @allocations(i1 %c) {
  %stack = alloca i32
  ; hover: `%stack` is a stack object of 4 bytes
  %heap = call ptr @malloc(i64 24)
  ; hover: `%heap` is a new allocation of 24 bytes
  %either = select i1 %c, ptr %stack, ptr %heap
  ; hover: `%stack` (line 30), at offset 0
  ; hover: `%heap` (line 32), at offset 0
  %inner = getelementptr i8, ptr %either, i64 8
  store i8 0, ptr %inner
  %beyond = getelementptr i8, ptr %either, i64 24
  store i8 0, ptr %beyond ; expect: foreign-access
  ret void
}

define void @integers(i64 %n, ptr %p) {
  %a = ptrtoint ptr @A to i64
  %b = ptrtoint ptr @B to i64
  %mixed = xor i64 %a, %b
  %both = inttoptr i64 %mixed to ptr
  ; hover: `@A` (line 2), at an unknown offset
  ; hover: `@B` (line 3), at an unknown offset
  store i8 0, ptr %both
  %device = inttoptr i64 4096 to ptr
  ; hover: a constant integer address, valid only for memory that LLVM did not allocate
  store i8 0, ptr %device
  %bits = ptrtoaddr ptr @A to i64
  %powerless = inttoptr i64 %bits to ptr
  ; hover: a constant integer address
  %given = inttoptr i64 %n to ptr
  ; hover: an integer of unknown origin
  %moved = add i64 %a, 7
  %past = inttoptr i64 %moved to ptr
  ; hover: at offset 7: a global variable of 4 bytes. Path, through `inttoptr`
  store i8 0, ptr %past ; expect: foreign-access
  ret void
}

define void @pass_through(i1 %c) {
entry:
  %given = call ptr @same(ptr @second)
  ; hover: `@A` (line 2), at offset 1
  %cast = addrspacecast ptr %given to ptr addrspace(1)
  ; hover: `@A` (line 2), at offset 1
  %masked = call ptr @llvm.ptrmask.p0.i64(ptr %given, i64 -2)
  ; hover: `@A` (line 2), at an unknown offset
  br label %loop
loop:
  %walker = phi ptr [ @B, %entry ], [ %next, %loop ]
  ; hover: `@B` (line 3), at an unknown offset
  %next = getelementptr i8, ptr %walker, i64 1
  store i8 0, ptr %walker
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @cancelled_pointers_still_contribute() {
  %a = ptrtoint ptr @A to i64
  %b = ptrtoint ptr @B to i64
  %gap = sub i64 %b, %a
  %sum = add i64 %a, %gap
  %p = inttoptr i64 %sum to ptr
  ; hover: `@A` (line 2)
  ; hover: `@B` (line 3)
  ret void
}

define i8 @inbounds_may_not_leave() {
  %end = getelementptr inbounds i8, ptr @A, i64 4
  ; hover lacks: is poison
  %far = getelementptr inbounds i8, ptr @A, i64 5
  %back = getelementptr i8, ptr %far, i64 -5
  ; hover: **`%back` is poison.**
  ; hover: is at offset 5, and only offsets 0 to 4 of `@A` are in bounds
  %size = getelementptr inbounds i32, ptr null, i64 1
  ; hover: only null itself is in bounds of null
  ret i8 0
}
