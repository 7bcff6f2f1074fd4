target datalayout = "e-as:0:3" ; expect: not-in-llvm cast-group-target
target triple = "nvptx64-nvidia-cuda"
