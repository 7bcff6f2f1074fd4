; Linkage, visibility, comdats, aliases, ifuncs and the special arrays.

%hidden = type opaque
$c = comdat any

declare internal void @a() ; expect: invalid-linkage
define extern_weak void @b() { ret void } ; expect: invalid-linkage
define common void @c() { ret void } ; expect: invalid-linkage
@d = appending global i8 0 ; expect: invalid-linkage
@e = common constant i8 0 ; expect: invalid-linkage
@f = common global i8 1 ; expect: invalid-linkage
@zeros = common global { i8, [1 x i8] } { i8 0, [1 x i8] c"\00" }

@g = private hidden global i8 0 ; expect: invalid-visibility
@h = internal dllexport global i8 0 ; expect: invalid-visibility
@i = dllimport global i8 0 ; expect: invalid-visibility
@j = external dso_local dllimport global i8 ; expect: invalid-visibility
@k = hidden dllexport global i8 0 ; expect: invalid-visibility
@exported = protected dllexport global i8 0
@copy = available_externally dllimport global i8 0

declare void @l() comdat($c) ; expect: invalid-comdat
@m = common global i8 0, comdat($c) ; expect: invalid-comdat

@n = external global <vscale x 1 x i8> ; expect: global-type
@o = global [1 x %hidden] poison ; expect: global-type
@outside = external global %hidden

@inside = alias i8, getelementptr (i8, ptr @zeros, i64 1)
@replaceable = weak alias i8, ptr @zeros
@p = alias i8, ptr @outside ; expect: invalid-alias
@q = alias i8, ptr @replaceable ; expect: invalid-alias
@r = alias i8, ptr @r ; expect: invalid-alias
@s = alias i8, ptr null ; expect: invalid-alias
@t = available_externally alias i8, ptr @zeros ; expect: invalid-alias

define ptr @resolve() {
  ret ptr null
}

@resolver = alias ptr (), ptr @resolve
@chosen = ifunc void (), ptr @resolver
@u = ifunc void (), ptr @zeros ; expect: invalid-ifunc

@llvm.used = appending global [2 x ptr] [ptr @zeros, ptr @inside]
@llvm.compiler.used = appending global [2 x ptr] [ptr @zeros, ptr null] ; expect: special-global
@llvm.global_ctors = appending global [1 x { i32, ptr }] [{ i32, ptr } { i32 1, ptr @resolve }] ; expect: special-global
@v = global ptr @llvm.used ; expect: special-global
