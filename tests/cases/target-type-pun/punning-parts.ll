; Target types that are reinterpreted through memory, and those that are only copied.
define ptr @evil(opaque("atype") %val) {
  %memory = alloca opaque("atype")
  store opaque("atype") %val, ptr %memory
  %res = load ptr, ptr %memory ; expect: target-type-pun
  ret ptr %res
}

define void @parts({ i64, target("spirv.Event") } %pair, ptr %slot, ptr %raw) {
  store { i64, target("spirv.Event") } %pair, ptr %slot
  %number = load i64, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 8
  %event = load target("spirv.Event"), ptr %second
  %queue = load target("spirv.Queue"), ptr %second ; expect: target-type-pun
  store ptr %raw, ptr %slot
  %forged = load target("spirv.Event"), ptr %slot ; expect: target-type-pun
  store i64 0, ptr %slot
  %cleared = load target("spirv.Event"), ptr %slot
  ret void
}
