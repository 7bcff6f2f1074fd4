; Why does %factor stay in the loop? Hover it, or ask:
;
;   irlens explain examples/not-hoisted.ll:12
;
; Then write `ptr noalias %scale` and ask again.

define void @scale_all(ptr %values, ptr %scale, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %factor = load float, ptr %scale
  %element = getelementptr inbounds float, ptr %values, i64 %i
  %old = load float, ptr %element
  %new = fmul float %old, %factor
  store float %new, ptr %element
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
