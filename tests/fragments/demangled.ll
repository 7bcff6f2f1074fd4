define dso_local void @blend(float*, float const*, long)(ptr noundef %out, ptr noundef %k, i64 noundef %n) {
entry:
  call void @geo::Timer::start()(ptr null)
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %g = load float, ptr %k, align 4
  %at = getelementptr inbounds float, ptr %out, i64 %i
  store float %g, ptr %at, align 4
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %body
end:
  ret void
}
declare void @geo::Timer::start()(ptr)
