; unchanged by: recover-geps,forward-loads
; %b is exposed, so %p may access it. The program exits with 2.
@sink = global i64 0
define i32 @main() {
  %a = call ptr @malloc(i64 4)
  %b = call ptr @malloc(i64 4)
  %exposed = ptrtoint ptr %b to i64
  store volatile i64 %exposed, ptr @sink
  %base = ptrtoint ptr %a to i64
  %from = ptrtoaddr ptr %a to i64
  %to = ptrtoaddr ptr %b to i64
  %gap = sub i64 %to, %from
  %sum = add i64 %base, %gap
  %p = inttoptr i64 %sum to ptr
  store i32 1, ptr %b
  store i32 2, ptr %p
  %v = load i32, ptr %b
  ret i32 %v
}
declare ptr @malloc(i64)
