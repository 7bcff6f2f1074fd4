; An access that has already happened proves an address, until something may free it.
declare void @anything()
declare void @reads() memory(read)

define void @same_block(ptr %p, ptr %q, ptr %r, ptr %s, i64 %i, i1 %c) {
start:
  store i32 0, ptr %q
  call void @anything()
  store i64 0, ptr %p, align 8
  store volatile i32 0, ptr %r
  %early = getelementptr i32, ptr %s, i64 %i
  %first = load i32, ptr %early, align 2 ; expect: not-speculatable
  call void @reads()
  %second = load i32, ptr %early, align 2 ; expect: speculatable
  br i1 %c, label %then, label %end
then:
  %a = load i64, ptr %p, align 8 ; expect: speculatable
  %high = getelementptr i8, ptr %p, i64 4
  %b = load i32, ptr %high ; expect: speculatable
  %too.wide = load i64, ptr %high, align 4 ; expect: not-speculatable
  %maybe.freed = load i32, ptr %q ; expect: not-speculatable
  %maybe.a.device = load i32, ptr %r ; expect: not-speculatable
  %late = getelementptr i32, ptr %s, i64 %i
  %d = load i32, ptr %late, align 2 ; expect: speculatable
  %claims.more = load i32, ptr %late, align 4 ; expect: not-speculatable
  br label %end
end:
  ret void
}

define void @across_blocks(ptr %p, ptr %q, i1 %c, i1 %d) {
start:
  store i32 0, ptr %p
  br i1 %c, label %side, label %join
side:
  store i32 0, ptr %q
  br label %join
join:
  br i1 %d, label %then, label %end
then:
  %a = load i32, ptr %p ; expect: speculatable
  %only.on.one.path = load i32, ptr %q ; expect: not-speculatable
  br label %end
end:
  ret void
}

define void @freed_by_the_last_trip(ptr %p, i1 %c) {
start:
  store i32 0, ptr %p
  br label %head
head:
  br i1 %c, label %then, label %latch
then:
  %v = load i32, ptr %p ; expect: not-speculatable
  br label %latch
latch:
  call void @anything()
  br label %head
}
