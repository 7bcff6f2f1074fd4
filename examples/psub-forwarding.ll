; `ptrtoint` exposes %buffer, so the call may write it and the load must stay.
; After `psub` nothing escapes, and the function returns 42:
;
;   irlens transform --passes psub,forward-loads --diff examples/psub-forwarding.ll

declare void @report(i64)

define i32 @measure(i64 %n) {
  %buffer = alloca [16 x i32]
  store i32 42, ptr %buffer
  %end = getelementptr i32, ptr %buffer, i64 %n
  %high = ptrtoint ptr %end to i64
  %low = ptrtoint ptr %buffer to i64
  %bytes = sub i64 %high, %low
  call void @report(i64 %bytes)
  %first = load i32, ptr %buffer
  ret i32 %first
}
