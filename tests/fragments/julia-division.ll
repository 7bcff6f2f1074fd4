; Function Signature: div(Int64, Int64)
;  @ int.jl:301 within `div`
define i64 @julia_div_313(i64 signext %"x::Int64", i64 signext %"y::Int64") #0 {
top:
  %0 = icmp ne i64 %"x::Int64", -9223372036854775808
  %1 = icmp ne i64 %"y::Int64", -1
  %2 = or i1 %0, %1
  %3 = icmp ne i64 %"y::Int64", 0
  %divisor_valid = and i1 %3, %2
  br i1 %divisor_valid, label %pass, label %fail

fail:                                             ; preds = %top
  %jl_diverror_exception = load ptr, ptr @jl_diverror_exception, align 8
  call void @ijl_throw(ptr nonnull %jl_diverror_exception)
  unreachable

pass:                                             ; preds = %top
  %4 = sdiv i64 %"x::Int64", %"y::Int64"
  ret i64 %4
}
