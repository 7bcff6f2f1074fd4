; Each bad specifier is its own error, and the good ones still apply.
target datalayout = "e-p1:32:24-i64:64-q-A5" ; expect: data-layout
@g = external addrspace("A") global i8
