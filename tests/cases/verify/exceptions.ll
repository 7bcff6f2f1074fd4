; Landing pads and funclets.

declare void @f()

define void @a() { resume ptr null } ; expect: missing-personality
define void @b() { invoke void @f() to label %a unwind label %b a: ret void b: ret void } ; expect: unwind-edge
define void @c() personality ptr null { br label %a a: landingpad ptr cleanup ret void } ; expect: unwind-edge
define void @d() personality ptr null { landingpad ptr cleanup ret void } ; expect: unwind-edge
define void @e() personality ptr null { ret void a: landingpad ptr ret void } ; expect: landing-pad
define void @g() personality ptr null { ret void a: landingpad ptr cleanup resume i8 0 } ; expect: landing-pad
define void @h() personality ptr null { ret void a: landingpad ptr filter ptr null ret void } ; expect: invalid-type
define void @empty() personality ptr null { ret void a: landingpad ptr filter [0 x ptr] [] ret void } ; expect: landing-pad
define void @odd() personality ptr null { ret void a: landingpad ptr filter [1 x i1] [i1 true] ret void }
define void @i() personality ptr null { invoke void @llvm.trap() to label %a unwind label %b a: ret void b: landingpad ptr cleanup ret void } ; expect: intrinsic-use

define void @nested() personality ptr null {
entry:
  invoke void @f() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %outer
handler:
  %catch = catchpad within %switch []
  invoke void @f() [ "funclet"(token %catch) ] to label %caught unwind label %inner
inner:
  %inner.pad = cleanuppad within %catch []
  cleanupret from %inner.pad unwind label %outer
caught:
  catchret from %catch to label %done
outer:
  %outer.pad = cleanuppad within none []
  cleanupret from %outer.pad unwind to caller
done:
  ret void
j: cleanupret from %inner.pad unwind to caller ; expect: funclet-unwind
}

define void @k() { catchret from none to label %a a: ret void } ; expect: funclet-nesting
define void @l() personality ptr null { ret void a: %s = catchswitch within none [label %b] unwind to caller b: ret void } ; expect: funclet-nesting
define void @m() personality ptr null { ret void a: %p = cleanuppad within %p [] unreachable } ; expect: funclet-nesting
define void @n() personality ptr null { ret void a: %p = cleanuppad within none [] cleanupret from %p unwind label %a } ; expect: funclet-unwind
define void @o() personality ptr null { ret void a: %p = cleanuppad within none [] cleanupret from %p unwind label %b b: %q = cleanuppad within none [] cleanupret from %q unwind label %a } ; expect: funclet-unwind
