; llvm-version: 22
@tenth = global float 0.1 ; expect: invalid-constant
@decimal = global fp128 1.0 ; expect: invalid-constant
@overflow = global double 1.0e400
@long_pattern = global double 0x1397723CCABD00004
@infinity = global float +inf ; expect: unsupported-syntax
@byte = global b8 7 ; expect: unsupported-syntax
declare void @destroy(ptr dead_on_return(4)) ; expect: unsupported-syntax
declare void @target() memory(readwrite, target_mem: none) ; expect: unsupported-syntax
!0 = !DISubprogram(name: "f", spFlags: 0)
