; What is provably outside its object, and what only looks so.
@own = global i32 0
@declared = external global [0 x i32]
@replaceable = weak global i32 0
@tentative = common global i32 0
@marker = global [0 x i8] zeroinitializer, section "table"
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @outside(i8 %n, ptr byval(i16) %copy, ptr %p) {
  store i8 0, ptr getelementptr (i8, ptr @own, i64 -1) ; expect: foreign-access
  store i32 0, ptr getelementptr (i8, ptr @own, i64 2) ; expect: foreign-access
  ; hover: `@own` has 4 bytes; this store needs bytes 2 to 5
  store i32 0, ptr %copy ; expect: foreign-access
  %wide = zext i8 %n to i64
  %after = getelementptr i32, ptr getelementptr (i8, ptr @own, i64 4), i64 %wide
  store i8 0, ptr %after ; expect: foreign-access
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @own, i64 5, i1 false) ; expect: foreign-access
  store i8 0, ptr null ; expect: foreign-access
  ret void
}

define void @not_provably(i64 %n, ptr dereferenceable(4) %p, ptr %q) {
  store i8 0, ptr getelementptr (i8, ptr @declared, i64 64)
  store i8 0, ptr getelementptr (i8, ptr @replaceable, i64 64)
  store i8 0, ptr getelementptr (i8, ptr @tentative, i64 64)
  store i8 0, ptr getelementptr (i8, ptr @marker, i64 64)
  %back = getelementptr i8, ptr getelementptr (i8, ptr @own, i64 64), i64 %n
  store i8 0, ptr %back
  %more = getelementptr i8, ptr %p, i64 64
  store i8 0, ptr %more
  %from = ptrtoint ptr %p to i64
  %to = ptrtoint ptr %q to i64
  %gap = sub i64 %to, %from
  %same = getelementptr i8, ptr %p, i64 %gap
  store i8 0, ptr %same
  call void @llvm.memcpy.p0.p0.i64(ptr null, ptr null, i64 0, i1 false)
  store volatile i8 0, ptr null
  store i8 0, ptr addrspace(1) null
  ret void
dead:
  store i64 0, ptr @own
  ret void
}

define void @left_to_the_hover() {
  store <4 x i32> zeroinitializer, ptr @own
  ; hover: **This access is outside its object:** `@own` has 4 bytes; this store needs bytes 0 to 15
  ret void
}

define void @kernel() null_pointer_is_valid {
  store i8 0, ptr null
  ret void
}
