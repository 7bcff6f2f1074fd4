; Bounded indices, and bounds that only look as if they held.
@table = global [8 x i32] zeroinitializer, align 4
@bytes = global [256 x i8] zeroinitializer, align 4
declare i64 @llvm.umin.i64(i64, i64)
declare i64 @llvm.smin.i64(i64, i64)

define void @arithmetic(i64 %i, i8 %byte, i1 %c) {
start:
  br i1 %c, label %then, label %end
then:
  %rem = urem i64 %i, 8
  %p1 = getelementptr inbounds i32, ptr @table, i64 %rem
  %v1 = load i32, ptr %p1 ; expect: speculatable
  %one.more = add nuw i64 %rem, 1
  %p2 = getelementptr inbounds i32, ptr @table, i64 %one.more
  %v2 = load i32, ptr %p2 ; expect: not-speculatable
  %signed.rem = srem i64 %i, 8
  %p3 = getelementptr i32, ptr @table, i64 %signed.rem
  %v3 = load i32, ptr %p3 ; expect: not-speculatable
  %top = lshr i64 %i, 61
  %p4 = getelementptr i32, ptr @table, i64 %top
  %v4 = load i32, ptr %p4 ; expect: speculatable
  %least = call i64 @llvm.umin.i64(i64 %i, i64 7)
  %p5 = getelementptr i32, ptr @table, i64 %least
  %v5 = load i32, ptr %p5 ; expect: speculatable
  %signed.least = call i64 @llvm.smin.i64(i64 %i, i64 7)
  %p6 = getelementptr i32, ptr @table, i64 %signed.least
  %v6 = load i32, ptr %p6 ; expect: not-speculatable
  %fits = icmp ult i64 %i, 8
  %clamped = select i1 %fits, i64 %i, i64 0
  %p7 = getelementptr i32, ptr @table, i64 %clamped
  %v7 = load i32, ptr %p7 ; expect: speculatable
  %unsigned = zext i8 %byte to i64
  %p8 = getelementptr i8, ptr @bytes, i64 %unsigned
  %v8 = load i8, ptr %p8 ; expect: speculatable
  %sign.extended = getelementptr i8, ptr @bytes, i8 %byte
  %v9 = load i8, ptr %sign.extended ; expect: not-speculatable
  %multiple = and i64 %i, 252
  %p10 = getelementptr i8, ptr @bytes, i64 %multiple
  %v10 = load i32, ptr %p10 ; expect: speculatable
  %odd = getelementptr i8, ptr @bytes, i64 %rem
  %v11 = load i32, ptr %odd ; expect: not-speculatable
  %minus = sub i64 0, %i
  %away = getelementptr i32, ptr @table, i64 %i
  %back = getelementptr i32, ptr %away, i64 %minus
  %v12 = load i32, ptr %back ; expect: speculatable
  br label %end
end:
  ret void
}

; Outside its `range` a value is poison, and freezing that gives any number at all.
define void @poison(i64 range(i64 0, 8) %loose, i64 noundef range(i64 0, 8) %firm, i64 %i, i1 %c) {
start:
  br i1 %c, label %then, label %end
then:
  %p1 = getelementptr i32, ptr @table, i64 %loose
  %v1 = load i32, ptr %p1 ; expect: not-speculatable
  %p2 = getelementptr i32, ptr @table, i64 %firm
  %v2 = load i32, ptr %p2 ; expect: speculatable
  %by.flag = sub nuw i64 7, %i
  %p3 = getelementptr i32, ptr @table, i64 %by.flag
  %v3 = load i32, ptr %p3 ; expect: not-speculatable
  %masked = and i64 %i, 7
  %frozen.late = freeze i64 %masked
  %p4 = getelementptr i32, ptr @table, i64 %frozen.late
  %v4 = load i32, ptr %p4 ; expect: not-speculatable
  %inbounds.proves.nothing = getelementptr inbounds i32, ptr @table, i64 %i
  %v5 = load i32, ptr %inbounds.proves.nothing ; expect: not-speculatable
  br label %end
end:
  ret void
}

define void @counted_loop(i1 %c) {
start:
  br label %head
head:
  %i = phi i64 [ 0, %start ], [ %next, %latch ]
  %next = add nuw nsw i64 %i, 1
  br i1 %c, label %then, label %latch
then:
  %this = getelementptr inbounds i32, ptr @table, i64 %i
  %a = load i32, ptr %this ; expect: speculatable
  %following = getelementptr inbounds i32, ptr @table, i64 %next
  %b = load i32, ptr %following ; expect: not-speculatable
  br label %latch
latch:
  %done = icmp eq i64 %next, 8
  br i1 %done, label %end, label %head
end:
  ret void
}
