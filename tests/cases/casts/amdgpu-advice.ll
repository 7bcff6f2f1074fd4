; One load for each kind of cast that the target knows.
target triple = "amdgcn-amd-amdhsa"

define void @kinds(ptr dereferenceable(1) %flat, ptr addrspace(1) dereferenceable(1) %global, i1 %c) {
start:
  %private = alloca i8, addrspace(5)
  br i1 %c, label %then, label %end
then:
  %keeps.object = addrspacecast ptr addrspace(5) %private to ptr
  %a = load i8, ptr %keeps.object ; expect: speculatable
  %no.op = addrspacecast ptr addrspace(1) %global to ptr
  %b = load i8, ptr %no.op ; expect: not-speculatable
  %same.bits = addrspacecast ptr %flat to ptr addrspace(1)
  %d = load i8, ptr addrspace(1) %same.bits ; expect: not-speculatable speculated-cast-load
  %converts = addrspacecast ptr %flat to ptr addrspace(3)
  %e = load i8, ptr addrspace(3) %converts ; expect: not-speculatable speculated-cast-load
  %f = load volatile i8, ptr addrspace(3) %converts ; expect: not-speculatable
  br label %end
end:
  ret void
}
