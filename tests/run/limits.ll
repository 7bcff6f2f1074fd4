declare void @system(ptr)

; run: --function | spin | --max-steps | 100
; status: 124
; stderr: limit of 100 steps
define void @spin() {
  br label %loop
loop:
  br label %loop
}

; run: --function | recurse
; status: 124
; stderr: stack limit
define void @recurse() {
  call void @recurse()
  ret void
}

; run: --function | allocate
; status: 124
; stderr: memory limit
define void @allocate() {
  %p = alloca i8, i64 -1
  ret void
}

; run: --function | unknown_callee
; status: 125
; stderr: `@system` is not defined
define void @unknown_callee() {
  call void @system(ptr null)
  ret void
}

; run: --function | wide
; status: 125
; stderr: `i256` is not supported
define void @wide() {
  %sum = add i256 1, 1
  ret void
}

; run: --function | missing_argument
; status: 125
; stderr: one `--arg` of each
define void @missing_argument(i32 %a) {
  ret void
}
