; Whatever its name, the proposal's type may be anywhere.
%image = type opaque("spirv.Image", void, i32 1) ; expect: not-in-llvm
%pair = type { i8, %image }
@pair = global %pair zeroinitializer

define %image @choose(i1 %c, %image %given) {
  %slot = alloca %image
  store %image %given, ptr %slot
  %back = load %image, ptr %slot
  %chosen = select i1 %c, %image %back, %image zeroinitializer
  ret %image %chosen
}
