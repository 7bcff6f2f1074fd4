@constant = constant i32 1
declare ptr @malloc(i64)
declare void @free(ptr)

define void @consume(i32 noundef %value) {
  ret void
}

define ptr @leak_local() {
  %local = alloca i32
  ret ptr %local
}

; run: --function | use_after_free
; status: 123
; stderr: [dead-object]
; stderr: allocated here
; stderr: its lifetime ended here
define void @use_after_free() {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  store i32 1, ptr %p
  ret void
}

; run: --function | use_after_return
; status: 123
; stderr: [dead-object]
define void @use_after_return() {
  %p = call ptr @leak_local()
  store i32 1, ptr %p
  ret void
}

; run: --function | double_free
; status: 123
; stderr: [invalid-free]
define void @double_free() {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  call void @free(ptr %p)
  ret void
}

; run: --function | overrun
; status: 123
; stderr: 8-byte write at offset 0 of a 4-byte stack object
define void @overrun() {
  %p = alloca i32
  store i64 1, ptr %p, align 4
  ret void
}

; run: --function | misaligned
; status: 123
; stderr: [misaligned-access]
define void @misaligned() {
  %p = alloca i64, align 8
  %q = getelementptr i8, ptr %p, i64 1
  store i32 1, ptr %q
  ret void
}

; run: --function | write_constant
; status: 123
; stderr: [constant-write]
define void @write_constant() {
  store i32 2, ptr @constant
  ret void
}

; run: --function | inbounds
; status: 123
; stderr: [poison-use]
; stderr: the poison comes from here
define void @inbounds() {
  %p = alloca i32
  %q = getelementptr inbounds i8, ptr %p, i64 5
  %r = getelementptr i8, ptr %q, i64 -5
  store i8 0, ptr %r
  ret void
}

; run: --function | unexposed
; status: 123
; stderr: [no-provenance]
define void @unexposed() {
  %p = alloca i32
  %address = ptrtoaddr ptr %p to i64
  %q = inttoptr i64 %address to ptr
  store i32 1, ptr %q
  ret void
}

; run: --function | poison_through_memory
; status: 123
; stderr: [poison-use]
define void @poison_through_memory() {
  %p = alloca i32
  %sum = add nsw i32 2147483647, 1
  store i32 %sum, ptr %p
  %value = load i32, ptr %p
  call void @consume(i32 %value)
  ret void
}

; run: --function | uninitialized_branch
; status: 123
; stderr: [undef-use]
define void @uninitialized_branch() {
  %p = alloca i32
  %value = load i32, ptr %p
  %is_zero = icmp eq i32 %value, 0
  br i1 %is_zero, label %exit, label %exit
exit:
  ret void
}

; run: --function | division
; status: 123
; stderr: [division-overflow]
define void @division() {
  %quotient = sdiv i8 -128, -1
  ret void
}

; run: --function | after_lifetime
; status: 123
; stderr: [dead-object]
define void @after_lifetime() {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  store i32 1, ptr %p
  ret void
}
