; Arguments, tail calls, bundles, inline assembly, and arguments with restricted uses.

declare void @plain()
declare void @fails(ptr swifterror)

define void @arguments(ptr %f) {
  call void (i32, ...) %f(i64 0) ; expect: call-arguments
  call void (i32, ...) %f() ; expect: call-arguments
  call void (i32) %f(i32 0, i32 1) ; expect: call-arguments
  ; The callee's own type does not matter.
  call void @plain(i32 0)
  ret void
}

define i8 @tail(ptr %f) {
  %r = musttail call i8 %f(ptr null)
  ret i8 %r
}

define tailcc void @other_parameters(ptr %f) {
  musttail call tailcc void %f(i8 0, i8 1)
  ret void
}

define void @a(ptr %f) { musttail call void %f() ret void } ; expect: musttail
define void @b(ptr %f) { musttail call fastcc void %f(ptr null) ret void } ; expect: musttail
define void @c(ptr %f) { musttail call void %f(ptr inreg null) ret void } ; expect: musttail
define void @d(ptr %f) { musttail call void %f(ptr null) unreachable } ; expect: musttail
define i8 @e(ptr %f) { %r = musttail call i8 %f(ptr null) ret i8 0 } ; expect: musttail

define void @bundles(ptr %f) {
  call void %f() [ "mine"(i8 0), "mine"(), "kcfi"(i32 1), "ptrauth"(i32 0, i64 1) ]
  call void %f() [ "deopt"(), "deopt"() ] ; expect: operand-bundle
  call void %f() [ "kcfi"(i64 1) ] ; expect: operand-bundle
  call void %f() [ "funclet"(token none) ] ; expect: operand-bundle
  call void @plain() [ "ptrauth"(i32 0, i64 1) ] ; expect: operand-bundle
  ret void
}

define void @assembly(ptr %p) {
  %fine = call { i8, i8 } asm "", "=&r,=*m,={ax},0,r|m,~{memory}"(ptr elementtype(i8) %p, i8 0, i8 1)
  call void asm "", "r"() ; expect: asm-constraints
  %b = call i8 asm "", ""() ; expect: asm-constraints
  %a = call i8 asm "", "r,=r"(i8 0) ; expect: asm-constraints
  call void asm "", "~memory"() ; expect: asm-constraints
  call void asm "", "0"(i8 0) ; expect: asm-constraints
  call void asm "", "*m"(ptr %p) ; expect: asm-constraints
  call void asm "", "!i"() ; expect: asm-constraints
  callbr void asm "", "!i"() to label %done [label %done]
done:
  ret void
}

define void @g() { callbr void asm "", ""() to label %a [label %a] a: ret void } ; expect: asm-constraints
define void @h() { callbr void @plain() to label %a [] a: ret void } ; expect: invalid-callbr

define void @restricted(ptr swifterror %error, ptr %f) {
  store ptr null, ptr %error
  call void @fails(ptr %error)
  store ptr %error, ptr %f ; expect: swifterror
  call void @fails(ptr %f) ; expect: swifterror
  %number = alloca swifterror i8 ; expect: swifterror
  %slot = alloca i8
  call void %f(ptr inalloca(i8) %slot) ; expect: stack-argument
  call void %f(ptr preallocated(i8) %slot) ; expect: stack-argument
  ret void
}

define i8 @i(i8 %n) naked { ret i8 %n } ; expect: naked-parameter
