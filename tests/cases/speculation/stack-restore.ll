; A slot that is made after `llvm.stacksave` is gone after `llvm.stackrestore`.
declare void @anything()

define void @restored(i1 %c, i1 %d) {
start:
  %kept = alloca i32, i32 4
  %mark = call ptr @llvm.stacksave.p0()
  %scoped = alloca i32, i32 4
  call void @anything()
  br i1 %c, label %early, label %restore
early:
  %a = load i32, ptr %scoped ; expect: speculatable
  br label %restore
restore:
  store i32 0, ptr %scoped
  call void @llvm.stackrestore.p0(ptr %mark)
  br i1 %d, label %late, label %end
late:
  %b = load i32, ptr %scoped ; expect: not-speculatable
  %e = load i32, ptr %kept ; expect: speculatable
  br label %end
end:
  ret void
}

define void @made_again_on_each_trip(i1 %c, i1 %d) {
start:
  br label %head
head:
  %mark = call ptr @llvm.stacksave.p0()
  %slot = alloca i32, i32 4
  br i1 %c, label %then, label %latch
then:
  %a = load i32, ptr %slot ; expect: speculatable
  br label %latch
latch:
  call void @llvm.stackrestore.p0(ptr %mark)
  br i1 %d, label %head, label %end
end:
  ret void
}
