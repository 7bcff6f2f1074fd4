warning: OpenMP support for version 52 in flang is still incomplete
// -----// IR Dump After CSE (cse) //----- //
module {
  func.func @f() {
    return
  }
}

loc("a.f90":28:8): error: LLVM Translation failed for operation: omp.single
error: failed to create the LLVM module
