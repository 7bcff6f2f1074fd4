; LLVM 3's string for this triple differs in much, but in nothing that matters.
target datalayout = "e-p:64:64:64-i1:8:8-i64:64:64-f80:128:128-a0:0:64-s0:64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"
