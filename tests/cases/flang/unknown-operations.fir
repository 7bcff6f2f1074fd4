// No operation is an error for being unknown, whatever its syntax.
#map = affine_map<(d0)[s0] -> (d0 * 2 + s0)>
#set = affine_set<(d0) : (d0 - 1 >= 0, d0 <= 9)>
omp.private {type = firstprivate} @copy : i32 copy {
^bb0(%from: !fir.ref<i32>, %to: !fir.ref<i32>):
  omp.yield(%to : !fir.ref<i32>)
}
future.table @kernels {
  func.func @inside() {
    func.call @inside() : () -> ()
    return
  }
}
func.func @shapes(%p: !fir.ref<i32>, %n: i32) {
  %q:2, %r = future.split %p by [1, ?] <lazy> {weights = array<i32: 1, 2>}
      : !future.pair<"a>b", 4x4>, i1
  "future.generic"(%q#1)[^next] <{level = 2 : i8}> ({
  ^bb0(%x: f32):
    "future.end"(%x) : (f32) -> ()
  }, {}) {unit_flag} : (i32) -> () loc("a.f90":2:3)
^next:
  omp.parallel private(@copy %p -> %mine : !fir.ref<i32>) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) inclusive step (%n) {
      fir.store %i to %mine : !fir.ref<i32>
      omp.yield
    }
    omp.terminator
  }
  omp.simd linear(%p = %n : !fir.ref<i32>) {
    omp.canonical_loop %step : i32 in range(%n) {
      fir.store %step to %p : !fir.ref<i32>
      omp.terminator
    }
  }
  future.tile (%r) <- (%n) {low = dense<-1> : vector<2xi8>}
  acc.parallel num_gangs({%n : i32}) { acc.yield }
  future.isolated { %n = future.shadow : i32 }
  return
}
{-#
  dialect_resources: { builtin: { blob: "0x00" } }
#-}
