; Definitions and mentions. As in all these files, each marked line is a mistake by itself.

%pair = type { i8, i8 }
%pair = type { i8 } ; expect: redefinition
%endless = type { i8, [2 x { %endless }] } ; expect: recursive-type
%linked = type { i8, ptr }

$group = comdat any
$group = comdat largest ; expect: redefinition

@count = global i32 0, comdat($group)
@count = global i32 1 ; expect: redefinition
@lonely = global i32 0, comdat ; expect: undefined-comdat
@shared = addrspace(3) global i8 0
@2 = global i8 0
@7 = global i8 0
@5 = global i8 0 ; expect: global-numbering

@dangling = global ptr @nowhere ; expect: undefined-global
@flat = global ptr @shared ; expect: global-address-space
@converted = global ptr addrspacecast (ptr addrspace(3) @shared to ptr)
@early = global %late zeroinitializer ; expect: type-defined-later

@label = global ptr blockaddress(@jump, %target)
@numbered = global ptr blockaddress(@jump, %0)
@first = global ptr blockaddress(@jump, %entry) ; expect: code-address
@absent = global ptr blockaddress(@jump, %absent) ; expect: code-address
@bodiless = global ptr blockaddress(@outside, %a) ; expect: code-address
@near = global ptr dso_local_equivalent @outside
@data = global ptr dso_local_equivalent @count ; expect: code-address

declare void @outside()
define void @outside() { ret void } ; expect: redefinition

define void @jump() {
entry:
  %slot = alloca %late, align 1
  call void @llvm.trap()
  call void @llvm.x86.sse2.storeu.dq(ptr null, <16 x i8> poison)
  call void @llvm.no.such.thing() ; expect: undefined-global
  call void @outside() #9
  br label %target
target:
  br label %0
0:
  ret void
}

@forgotten = global ptr blockaddress(@jump, %0) ; expect: code-address

%late = type { i8 }

declare void @llvm.donothing()
@trap = global ptr @llvm.donothing ; expect: intrinsic-use
define void @llvm.mine() { ret void } ; expect: intrinsic-use

define void @orders() {
  store i8 1, ptr @2
  store i8 2, ptr @2
  ret void
}

uselistorder ptr @2, { 1, 0 }
uselistorder ptr @2, { 2, 1, 0 } ; expect: use-list-order

!0 = !{ptr blockaddress(@jump, %target)}
!0 = !{} ; expect: redefinition
!1 = !{!9} ; expect: undefined-metadata
