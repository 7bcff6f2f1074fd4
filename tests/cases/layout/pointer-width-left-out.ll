; Without a `p`, pointers have 64 bits.
target datalayout = "e-i64:64" ; expect: layout-triple-mismatch
target triple = "thumbv7em-none-none-eabi"
