define dso_local void @fill(ptr noundef readonly %rows) local_unnamed_addr #0 {
entry:
  %slot = getelementptr inbounds %struct.grid, ptr %rows, i64 0, i32 2
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %row = load ptr, ptr %slot, align 8, !tbaa !5
  %at = getelementptr inbounds float, ptr %row, i64 %i
  store float 1.0, ptr %at, align 4, !tbaa !9
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 500
  br i1 %done, label %out, label %body, !llvm.loop !11
out:
  ret void
}
