; Convergence control. A function gets one error at most.

declare void @barrier() convergent

define void @fine(i1 %c) convergent {
entry:
  %entered = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %round = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entered) ]
  call void @barrier() [ "convergencectrl"(token %round) ]
  br i1 %c, label %loop, label %done
done:
  call void @barrier() [ "convergencectrl"(token %entered) ]
  ret void
}

define void @not_convergent() {
  %entered = call token @llvm.experimental.convergence.entry() ; expect: convergence-control
  ret void
}

define void @mixed() {
  %anchor = call token @llvm.experimental.convergence.anchor()
  call void @barrier() ; expect: convergence-control
  ret void
}

define void @overlapping() {
  %outer = call token @llvm.experimental.convergence.anchor()
  %inner = call token @llvm.experimental.convergence.anchor()
  call void @barrier() [ "convergencectrl"(token %outer) ]
  call void @barrier() [ "convergencectrl"(token %inner) ] ; expect: convergence-control
  ret void
}

define void @in_loop() {
  %anchor = call token @llvm.experimental.convergence.anchor()
  br label %loop
loop:
  call void @barrier() [ "convergencectrl"(token %anchor) ] ; expect: convergence-control
  br label %loop
}

define void @two_ways_in(i1 %c) {
  %anchor = call token @llvm.experimental.convergence.anchor()
  br i1 %c, label %left, label %right
left:
  %round = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %anchor) ] ; expect: convergence-control
  br label %right
right:
  br label %left
}
