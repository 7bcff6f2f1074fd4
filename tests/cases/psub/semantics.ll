; The examples of the `llvm.psub` proposal, and what each use of a pointer captures.
declare i64 @llvm.psub.i64.p0.p0(ptr, ptr) ; expect: not-in-llvm
declare void @unknown(ptr)
declare void @looks(ptr captures(none))
declare void @hashes(ptr captures(address))
declare ptr @finds(ptr captures(ret: address, provenance))
declare void @anything()
@global = global i32 0

define i64 @different_objects(i1 %c) {
  %p = alloca i32
  ; hover: **`%p` does not escape:** nothing captures
  %q = alloca i32
  %i = call i64 @llvm.psub.i64.p0.p0(ptr %p, ptr %q) ; expect: psub-poison
  ; hover: **This is poison:** `%p` and `%q` are different objects
  %j = call i64 @llvm.psub.i64.p0.p0(ptr @global, ptr %q) ; expect: psub-poison
  %either = select i1 %c, ptr %p, ptr %q
  %k = call i64 @llvm.psub.i64.p0.p0(ptr %either, ptr %q)
  ; hover: Otherwise it is poison
  ret i64 %i
}

define i64 @made_from_an_integer(i64 %x) {
  %p = alloca i32
  ; hover: **`%p` escapes:**
  ; hover: has another operand that may be derived from `inttoptr`
  %q = inttoptr i64 %x to ptr
  %i = call i64 @llvm.psub.i64.p0.p0(ptr %p, ptr %q)
  ; hover: `%q` is derived from `inttoptr`, so this is the difference of two `ptrtoint`s
  %r = alloca i32
  ; hover: **`%r` escapes:**
  %j = call i64 @llvm.psub.i64.p0.p0(ptr %r, ptr null)
  ; hover: `null` counts as derived from `inttoptr`
  ret i64 %i
}

define i8 @one_object() {
  %p = alloca [8 x i8]
  %q = getelementptr i8, ptr %p, i64 6
  %i = call i64 @llvm.psub.i64.p0.p0(ptr %q, ptr %p)
  ; hover: their distance in bytes, which is 6
  call void @anything()
  %v = load i8, ptr %p
  ; hover: Nothing in this function may clobber it
  ; hover: `%p` has not escaped
  ret i8 %v
}

define ptr @captures(ptr %slot) {
  %exposed = alloca i8
  ; hover: The `ptrtoint` on line 53 captures its address and its provenance
  ; hover: **`%exposed` escapes:**
  %bits = ptrtoint ptr %exposed to i64
  %measured = alloca i8
  ; hover: **`%measured` does not escape:** only its address is captured
  %address = ptrtoaddr ptr %measured to i64
  %lent = alloca i8
  ; hover: does not escape:** nothing captures
  call void @looks(ptr %lent)
  %hashed = alloca i8
  ; hover: does not escape:** only its address
  call void @hashes(ptr %hashed)
  %searched = alloca i8
  ; hover: **`%searched` escapes:**
  ; hover: writes it to memory
  %found = call ptr @finds(ptr %searched)
  store ptr %found, ptr %slot
  %passed = alloca i8
  ; hover: The call to `@unknown` on line 70 may capture
  call void @unknown(ptr %passed)
  ret ptr null
}

; The proposal's InstCombine rewrite, and the `inttoptr` that a later load turns into.
define i8 @copied_as_an_integer(ptr %object, ptr %p1, ptr noalias %p2) {
  store ptr %object, ptr %p1
  %q1 = load i64, ptr %p1 ; expect: pointer-as-integer
  store i64 %q1, ptr %p2
  %q2 = load i64, ptr %p2
  %again = inttoptr i64 %q2 to ptr
  %v = load i8, ptr %again
  ret i8 %v
}

define ptr @not_provably_a_pointer(ptr %object, ptr %slot, i64 %n) {
  store ptr %object, ptr %slot
  %only_compared = load i64, ptr %slot
  call void @anything()
  %rewritten = load i64, ptr %slot
  %a = inttoptr i64 %rewritten to ptr
  store i64 %n, ptr %slot
  %integer = load i64, ptr %slot
  %b = inttoptr i64 %integer to ptr
  ret ptr %b
}
