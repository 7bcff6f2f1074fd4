; Optimised loops over small arrays hold accesses that a correct program never reaches.
@three = global [3 x i32] zeroinitializer

define void @unrolled(i32 %n) {
entry:
  %has.third = icmp ugt i32 %n, 2
  br i1 %has.third, label %third, label %done
third:
  store i32 2, ptr getelementptr (i8, ptr @three, i64 8)
  %more = icmp ugt i32 %n, 3
  br i1 %more, label %fourth, label %done
fourth:
  store i32 3, ptr getelementptr (i8, ptr @three, i64 12)
  ; hover: **This access is outside its object:**
  br label %done
done:
  ret void
}

define void @inlined_copy(i64 %size) {
entry:
  %slot = alloca i32
  %is.wide = icmp ugt i64 %size, 7
  br i1 %is.wide, label %wide, label %narrow
wide:
  store i64 0, ptr %slot
  ret void
narrow:
  store i32 0, ptr %slot
  ret void
}

; No attribute hides an overrun, and neither does an in-bounds access on the other side of one test.
define void @one_test(i32 %n) local_unnamed_addr {
entry:
  %more = icmp ugt i32 %n, 3
  br i1 %more, label %fourth, label %first
fourth:
  store i32 3, ptr getelementptr (i8, ptr @three, i64 12) ; expect: foreign-access
  store i32 3, ptr null ; expect: foreign-access
  ret void
first:
  store i32 0, ptr @three
  ret void
}

define void @vectorised(i64 %n, i64 %i) {
entry:
  %many = icmp ugt i64 %n, 3
  br i1 %many, label %wide, label %done
wide:
  %p = getelementptr i32, ptr @three, i64 %i
  store <4 x i32> zeroinitializer, ptr %p
  store i32 3, ptr getelementptr (i8, ptr @three, i64 12) ; expect: foreign-access
  br label %done
done:
  ret void
}
