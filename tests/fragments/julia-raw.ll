; Function Signature: +(Int64, Int64)
;  @ int.jl:87 within `+`
define swiftcc i64 @"julia_+_297"(ptr nonnull swiftself %pgcstack, i64 signext %"x::Int64", i64 signext %"y::Int64") #0 !dbg !4 {
top:
  call void @llvm.dbg.value(metadata i64 %"x::Int64", metadata !13, metadata !DIExpression()), !dbg !15
  call void @llvm.dbg.value(metadata i64 %"y::Int64", metadata !14, metadata !DIExpression()), !dbg !15
  %ptls_field = getelementptr inbounds i8, ptr %pgcstack, i64 16
  %ptls_load = load ptr, ptr %ptls_field, align 8, !tbaa !16
  %0 = getelementptr inbounds i8, ptr %ptls_load, i64 16
  %safepoint = load ptr, ptr %0, align 8, !tbaa !20, !invariant.load !10
  fence syncscope("singlethread") seq_cst
  %1 = load volatile i64, ptr %safepoint, align 8, !dbg !15
  fence syncscope("singlethread") seq_cst
  %2 = add i64 %"y::Int64", %"x::Int64", !dbg !15
  ret i64 %2, !dbg !15
}
