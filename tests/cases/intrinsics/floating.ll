; llvm-version: 22
define void @modes(double %x, <2 x double> %v) strictfp {
  call double @llvm.experimental.constrained.fadd(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call double @llvm.experimental.constrained.trunc(double %x, metadata !"fpexcept.ignore")
  call i1 @llvm.experimental.constrained.fcmps(double %x, double %x, metadata !"une", metadata !"fpexcept.strict")
  call double @llvm.experimental.constrained.sqrt(double %x, metadata !"round.up", metadata !"fpexcept.strict") ; expect: intrinsic-call
  call double @llvm.experimental.constrained.ceil(double %x, metadata !"strict") ; expect: intrinsic-call
  call i1 @llvm.experimental.constrained.fcmp(double %x, double %x, metadata !"true", metadata !"fpexcept.strict") ; expect: intrinsic-call
  call float @llvm.experimental.constrained.fpext(double %x, metadata !"fpexcept.strict") ; expect: intrinsic-call
  call i32 @llvm.experimental.constrained.fptosi(<2 x double> %v, metadata !"fpexcept.strict") ; expect: intrinsic-call
  call <2 x i32> @llvm.experimental.constrained.lround(<2 x double> %v, metadata !"fpexcept.strict") ; expect: intrinsic-call
  call <2 x i32> @llvm.lround(<2 x double> %v)
  call <3 x i32> @llvm.lrint(<2 x double> %v) ; expect: intrinsic-call
  call float @llvm.fptrunc.round(double %x, metadata !"round.upward")
  call float @llvm.fptrunc.round(double %x, metadata !"round.dynamic") ; expect: intrinsic-call
  call i1 @llvm.is.fpclass(double %x, i32 1024) ; expect: intrinsic-call
  ret void
}
