; passes: licm
declare void @release(ptr)
declare void @print() nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare i32 @personality(...)

; The first load proves nothing once the `invoke` may have freed the memory.
define i32 @freed_on_the_way_in(ptr %p, i1 %c) personality ptr @personality {
entry:
  %first = load i32, ptr %p
  invoke void @release(ptr %p) to label %loop unwind label %pad
loop:
  br i1 %c, label %body, label %loop
body:
  %v = load i32, ptr %p
  br label %loop
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret i32 %first
}

; Under `mustprogress`, a loop may still poll an atomic or print for ever.
define void @polls(ptr %flag, i32 %a, i32 %b) mustprogress {
entry:
  br label %outer
outer:
  br label %wait
wait:
  %ready = load atomic i8, ptr %flag monotonic, align 1
  %go = trunc i8 %ready to i1
  br i1 %go, label %work, label %wait
work:
  %quotient = udiv i32 %a, %b
  br label %outer
}

define void @prints(i1 %go, i32 %a, i32 %b) mustprogress {
entry:
  br label %outer
outer:
  br label %wait
wait:
  call void @print()
  br i1 %go, label %work, label %wait
work:
  %quotient = udiv i32 %a, %b
  br label %outer
}
