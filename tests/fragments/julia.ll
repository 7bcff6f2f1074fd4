; Function Signature: damp!(Array{Float64, 1}, Base.RefValue{Float64})
;  @ REPL[1]:1 within `damp!`
define void @"julia_damp!_77"(ptr noundef nonnull align 8 dereferenceable(24) %"v::Array", ptr noundef nonnull align 8 dereferenceable(8) %"k::RefValue") #0 {
top:
  %len_ptr = getelementptr inbounds i8, ptr %"v::Array", i64 16
  %len = load i64, ptr %len_ptr, align 8
  %data = load ptr, ptr %"v::Array", align 8
  %empty = icmp eq i64 %len, 0
  br i1 %empty, label %oob, label %L4
L4:
  %i = phi i64 [ 0, %top ], [ %next, %L4 ]
; ┌ @ refvalue.jl:59 within `getindex`
   %k = load double, ptr %"k::RefValue", align 8
   %at = getelementptr inbounds double, ptr %data, i64 %i
   store double %k, ptr %at, align 8
; └
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %len
  br i1 %done, label %L9, label %L4
L9:
  ret void
oob:
  %err = load ptr, ptr @jl_undefref_exception, align 8
  call void @ijl_throw(ptr %err)
  unreachable
}
