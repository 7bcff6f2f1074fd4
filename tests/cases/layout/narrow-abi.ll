target datalayout = "e-p:32:32"
target triple = "x86_64-unknown-linux-gnux32"
