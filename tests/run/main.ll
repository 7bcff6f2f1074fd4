; run: -- | first
; status: 3
; stdout: 2 first i  1.50 1e+20 0xff
target triple = "x86_64-unknown-linux-gnu"

@format = constant [23 x i8] c"%d %s %c %5.2f %g %#x\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @getchar()

define i32 @main(i32 %argc, ptr %argv) {
  %slot = getelementptr ptr, ptr %argv, i64 1
  %first = load ptr, ptr %slot
  %byte = call i32 @getchar()
  call i32 (ptr, ...) @printf(ptr @format, i32 %argc, ptr %first, i32 %byte, double 1.5, double 1.0e20, i32 255)
  ret i32 3
}
