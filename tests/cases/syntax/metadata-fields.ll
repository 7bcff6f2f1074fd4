; The fields of specialised nodes.
!0 = !DIFile(filename: "a.c", directory: "/")
!1 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed, flags: DIFlagPublic | 64)
!2 = !GenericDINode(tag: 3, operands: {!0, null})

!3 = !DIFile(filename: "a.c") ; expect: error
!4 = !DIFile(filename: "a.c", directory: "/", directory: "/") ; expect: error
!5 = !DIFile(filename: "a.c", dirctory: "/") ; expect: error
!6 = !DIBasicType(encoding: DW_ATE_sined) ; expect: error
!7 = !DIBasicType(align: 4294967296) ; expect: error
!8 = !DIBasicType(name: !0) ; expect: error
!9 = !DILocation(scope: null) ; expect: error
!10 = !DIExpression(DW_OP_dref) ; expect: error
!11 = !DIAssignID() ; expect: error
!12 = !DILocatoin(line: 1) ; expect: error
!13 = !DIArgList(i32 1) ; expect: error
