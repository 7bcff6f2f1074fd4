; Named metadata keeps these nodes alive, so LLVM cannot repair the module by discarding them.
!0 = !DIFile(filename: "a.c", directory: "/")
!1 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!2 = !DISubprogram(name: "declared", spFlags: 0)
!3 = distinct !DIGlobalVariable(name: "g", type: !1)

!kept = !{!10} !10 = !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_plus_uconst, 4, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 8)
!kept = !{!11} !11 = !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_deref)
!kept = !{!12} !12 = !DIExpression(DW_OP_plus_uconst) ; expect: invalid-debug-info
!kept = !{!13} !13 = !DIExpression(DW_OP_call2) ; expect: invalid-debug-info
!kept = !{!14} !14 = !DIExpression(DW_OP_stack_value, DW_OP_deref) ; expect: invalid-debug-info
!kept = !{!15} !15 = !DIExpression(DW_OP_LLVM_fragment, 0, 8, DW_OP_deref) ; expect: invalid-debug-info
!kept = !{!16} !16 = !DIExpression(DW_OP_deref, DW_OP_LLVM_entry_value, 1) ; expect: invalid-debug-info
!kept = !{!17} !17 = !DIExpression(DW_OP_LLVM_entry_value, 2) ; expect: invalid-debug-info
!kept = !{!18} !18 = !DIExpression(DW_OP_swap) ; expect: invalid-debug-info
!kept = !{!19} !19 = !DILocation(scope: !0) ; expect: invalid-debug-info
!kept = !{!20} !20 = !DILocation(scope: !2) ; expect: invalid-debug-info
!kept = !{!21} !21 = !DISubrange(count: !3, lowerBound: 1)
!kept = !{!22} !22 = !DISubrange(count: 1, upperBound: 2) ; expect: invalid-debug-info
!kept = !{!23} !23 = !DISubrange(stride: !1) ; expect: invalid-debug-info
!kept = !{!24} !24 = !DIGenericSubrange(count: 1, lowerBound: 0) ; expect: invalid-debug-info
!kept = !{!25} !25 = !DIBasicType(tag: DW_TAG_member) ; expect: invalid-debug-info
!kept = !{!26} !26 = !DIBasicType(size: !3) ; expect: invalid-debug-info
!kept = !{!27} !27 = !DIFixedPointType(encoding: DW_ATE_float) ; expect: invalid-debug-info
!kept = !{!28} !28 = !DIFixedPointType(encoding: DW_ATE_signed_fixed, kind: Rational, factor: 2) ; expect: invalid-debug-info
!kept = !{!29} !29 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, dwarfAddressSpace: 1)
!kept = !{!30} !30 = !DIDerivedType(tag: DW_TAG_const_type, baseType: null, dwarfAddressSpace: 1) ; expect: invalid-debug-info
!kept = !{!31} !31 = !DIDerivedType(tag: DW_TAG_variable, baseType: !1) ; expect: invalid-debug-info
!kept = !{!32} !32 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !0) ; expect: invalid-debug-info
!kept = !{!33} !33 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !"int") ; expect: invalid-debug-info
!kept = !{!34} !34 = !DIDerivedType(tag: DW_TAG_member, baseType: !1, extraData: !1) ; expect: invalid-debug-info
!kept = !{!35} !35 = !DIDerivedType(tag: DW_TAG_set_type, baseType: !DIBasicType(encoding: DW_ATE_float)) ; expect: invalid-debug-info
!kept = !{!36} !36 = !DICompositeType(tag: DW_TAG_array_type, baseType: !1, rank: 2, elements: !{!DISubrange(count: 4)}, flags: DIFlagVector)
!kept = !{!37} !37 = !DICompositeType(tag: DW_TAG_array_type) ; expect: invalid-debug-info
!kept = !{!38} !38 = !DICompositeType(tag: DW_TAG_array_type, baseType: !1, flags: DIFlagVector) ; expect: invalid-debug-info
!kept = !{!39} !39 = !DICompositeType(tag: DW_TAG_union_type, rank: 2) ; expect: invalid-debug-info
!kept = !{!40} !40 = !DICompositeType(tag: DW_TAG_union_type, elements: !{null}) ; expect: invalid-debug-info
!kept = !{!41} !41 = !DICompositeType(tag: DW_TAG_class_type, templateParams: !{!1}) ; expect: invalid-debug-info
!kept = !{!42} !42 = !DICompositeType(tag: DW_TAG_class_type, flags: DIFlagTypePassByValue | DIFlagTypePassByReference) ; expect: invalid-debug-info
!kept = !{!43} !43 = !DISubroutineType(types: !{null, !1})
!kept = !{!44} !44 = !DISubroutineType(types: !{!0}) ; expect: invalid-debug-info
!kept = !{!45} !45 = !DIFile(filename: "b.c", directory: "/", checksumkind: CSK_MD5, checksum: "abc") ; expect: invalid-debug-info
!kept = !{!46} !46 = !DISubprogram(line: 1, spFlags: 0) ; expect: invalid-debug-info
!kept = !{!47} !47 = !DISubprogram(type: !1, spFlags: 0) ; expect: invalid-debug-info
!kept = !{!48} !48 = !DISubprogram(declaration: !2, spFlags: 0) ; expect: invalid-debug-info
!kept = !{!49} !49 = !DISubprogram(flags: DIFlagAllCallsDescribed, spFlags: 0) ; expect: invalid-debug-info
!kept = !{!50} !50 = !DIGlobalVariable(name: "untyped") ; expect: invalid-debug-info
!kept = !{!51} !51 = !DIGlobalVariableExpression(var: !3, expr: !DIExpression(DW_OP_LLVM_fragment, 16, 16))
!kept = !{!52} !52 = !DIGlobalVariableExpression(var: !3, expr: !DIExpression(DW_OP_LLVM_fragment, 24, 16)) ; expect: invalid-debug-info
!kept = !{!53} !53 = !DIGlobalVariableExpression(var: !3, expr: !DIExpression(DW_OP_LLVM_fragment, 0, 32)) ; expect: invalid-debug-info
!kept = !{!54} !54 = !DILocalVariable(scope: !2, type: !DISubroutineType(types: null)) ; expect: invalid-debug-info
!kept = !{!55} !55 = !DILabel(scope: !0, name: "l", file: !0, line: 1) ; expect: invalid-debug-info
!kept = !{!56} !56 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !{}) ; expect: invalid-debug-info
!kept = !{!57} !57 = !DIMacro(type: DW_MACINFO_start_file, name: "M") ; expect: invalid-debug-info
!kept = !{!58} !58 = !DIMacroFile(file: !0, nodes: !{!0}) ; expect: invalid-debug-info
!kept = !{!59} !59 = !DIModule(scope: null, name: "") ; expect: invalid-debug-info
!kept = !{!60} !60 = !DITemplateValueParameter(tag: DW_TAG_member, value: null) ; expect: invalid-debug-info
!kept = !{!61} !61 = !GenericDINode(tag: 0) ; expect: invalid-debug-info
