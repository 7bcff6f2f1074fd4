// What `flang-22 -fc1 -emit-fir` makes of the routines below. Hover a declare, a load or the global,
// or try `irlens analyze storage` and `irlens transform --passes alias-tags --diff`.
//
// Flang 22 gives every member of /pool/ one tag, because `clear` sees the block as one array, so LLVM
// must load `w` again after the store to `tail(k)`. With the tags of `alias-tags` it need not.
//
//   subroutine fill(k)
//     real :: head(4), tail(4), u, v, w
//     common /pool/ head, u, v, w
//     equivalence (head(3), tail(1))
//     w = 1.0
//     tail(k) = 2.0
//     u = w
//   end
//   subroutine clear(k)
//     real :: whole(7)
//     common /pool/ whole
//     whole(k) = 0.0
//   end

module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<270> = dense<32> : vector<4xi64>, !llvm.ptr<271> = dense<32> : vector<4xi64>, !llvm.ptr<272> = dense<64> : vector<4xi64>, i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, !llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.mangling_mode" = "e", "dlti.legal_int_widths" = array<i32: 8, 16, 32, 64>, "dlti.stack_alignment" = 128 : i64>, fir.defaultkind = "a1c4d8i4l4r4", fir.kindmap = "", llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  fir.global common @pool_(dense<0> : vector<28xi8>) {alignment = 4 : i64} : !fir.array<28xi8>
  func.func @_QPfill(%arg0: !fir.ref<i32> {fir.bindc_name = "k"}) {
    %cst = arith.constant 2.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %c24 = arith.constant 24 : index
    %c20 = arith.constant 20 : index
    %c16 = arith.constant 16 : index
    %c8 = arith.constant 8 : index
    %c4 = arith.constant 4 : index
    %c0 = arith.constant 0 : index
    %0 = fir.dummy_scope : !fir.dscope
    %1 = fir.address_of(@pool_) : !fir.ref<!fir.array<28xi8>>
    %2 = fir.coordinate_of %1, %c0 : (!fir.ref<!fir.array<28xi8>>, index) -> !fir.ref<i8>
    %3 = fir.convert %2 : (!fir.ref<i8>) -> !fir.ptr<!fir.array<4xf32>>
    %4 = fir.shape %c4 : (index) -> !fir.shape<1>
    %5 = fir.declare %3(%4) storage(%1[0]) {uniq_name = "_QFfillEhead"} : (!fir.ptr<!fir.array<4xf32>>, !fir.shape<1>, !fir.ref<!fir.array<28xi8>>) -> !fir.ptr<!fir.array<4xf32>>
    %6 = fir.declare %arg0 dummy_scope %0 arg 1 {uniq_name = "_QFfillEk"} : (!fir.ref<i32>, !fir.dscope) -> !fir.ref<i32>
    %7 = fir.coordinate_of %1, %c8 : (!fir.ref<!fir.array<28xi8>>, index) -> !fir.ref<i8>
    %8 = fir.convert %7 : (!fir.ref<i8>) -> !fir.ptr<!fir.array<4xf32>>
    %9 = fir.shape %c4 : (index) -> !fir.shape<1>
    %10 = fir.declare %8(%9) storage(%1[8]) {uniq_name = "_QFfillEtail"} : (!fir.ptr<!fir.array<4xf32>>, !fir.shape<1>, !fir.ref<!fir.array<28xi8>>) -> !fir.ptr<!fir.array<4xf32>>
    %11 = fir.coordinate_of %1, %c16 : (!fir.ref<!fir.array<28xi8>>, index) -> !fir.ref<i8>
    %12 = fir.convert %11 : (!fir.ref<i8>) -> !fir.ref<f32>
    %13 = fir.declare %12 storage(%1[16]) {uniq_name = "_QFfillEu"} : (!fir.ref<f32>, !fir.ref<!fir.array<28xi8>>) -> !fir.ref<f32>
    %14 = fir.coordinate_of %1, %c20 : (!fir.ref<!fir.array<28xi8>>, index) -> !fir.ref<i8>
    %15 = fir.convert %14 : (!fir.ref<i8>) -> !fir.ref<f32>
    %16 = fir.declare %15 storage(%1[20]) {uniq_name = "_QFfillEv"} : (!fir.ref<f32>, !fir.ref<!fir.array<28xi8>>) -> !fir.ref<f32>
    %17 = fir.coordinate_of %1, %c24 : (!fir.ref<!fir.array<28xi8>>, index) -> !fir.ref<i8>
    %18 = fir.convert %17 : (!fir.ref<i8>) -> !fir.ref<f32>
    %19 = fir.declare %18 storage(%1[24]) {uniq_name = "_QFfillEw"} : (!fir.ref<f32>, !fir.ref<!fir.array<28xi8>>) -> !fir.ref<f32>
    fir.store %cst_0 to %19 : !fir.ref<f32>
    %20 = fir.load %6 : !fir.ref<i32>
    %21 = fir.convert %20 : (i32) -> i64
    %22 = fir.array_coor %10(%9) %21 : (!fir.ptr<!fir.array<4xf32>>, !fir.shape<1>, i64) -> !fir.ref<f32>
    fir.store %cst to %22 : !fir.ref<f32>
    %23 = fir.load %19 : !fir.ref<f32>
    fir.store %23 to %13 : !fir.ref<f32>
    return
  }
  func.func @_QPclear(%arg0: !fir.ref<i32> {fir.bindc_name = "k"}) {
    %cst = arith.constant 0.000000e+00 : f32
    %c7 = arith.constant 7 : index
    %c0 = arith.constant 0 : index
    %0 = fir.dummy_scope : !fir.dscope
    %1 = fir.declare %arg0 dummy_scope %0 arg 1 {uniq_name = "_QFclearEk"} : (!fir.ref<i32>, !fir.dscope) -> !fir.ref<i32>
    %2 = fir.address_of(@pool_) : !fir.ref<!fir.array<28xi8>>
    %3 = fir.coordinate_of %2, %c0 : (!fir.ref<!fir.array<28xi8>>, index) -> !fir.ref<i8>
    %4 = fir.convert %3 : (!fir.ref<i8>) -> !fir.ref<!fir.array<7xf32>>
    %5 = fir.shape %c7 : (index) -> !fir.shape<1>
    %6 = fir.declare %4(%5) storage(%2[0]) {uniq_name = "_QFclearEwhole"} : (!fir.ref<!fir.array<7xf32>>, !fir.shape<1>, !fir.ref<!fir.array<28xi8>>) -> !fir.ref<!fir.array<7xf32>>
    %7 = fir.load %1 : !fir.ref<i32>
    %8 = fir.convert %7 : (i32) -> i64
    %9 = fir.array_coor %6(%5) %8 : (!fir.ref<!fir.array<7xf32>>, !fir.shape<1>, i64) -> !fir.ref<f32>
    fir.store %cst to %9 : !fir.ref<f32>
    return
  }
}
