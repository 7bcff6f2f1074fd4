; A dereferenceability fact holds until something may deallocate the object.
@global = global i32 0, align 4
declare void @unknown()
declare void @no_free() nofree
declare void @no_free_no_sync() nofree nosync
declare void @read_only() memory(read)
declare i32 @setjmp(ptr) nofree nosync returns_twice
declare align 4 dereferenceable(4) ptr @make()

define void @parameters(ptr align 4 dereferenceable(4) %plain,
                        ptr noalias readonly align 4 dereferenceable(4) %shared,
                        ptr noalias nofree align 4 dereferenceable(4) %kept,
                        ptr noalias align 4 dereferenceable(4) %owned,
                        ptr nofree readonly align 4 dereferenceable(4) %aliased,
                        ptr byval(i32) align 4 %copy) {
  %slot = alloca i32, align 4
  %before = load i32, ptr %plain ; expect: speculatable
  call void @unknown()
  %a = load i32, ptr %plain ; expect: not-speculatable
  %b = load i32, ptr %shared ; expect: speculatable
  %c = load i32, ptr %kept ; expect: speculatable
  %d = load i32, ptr %owned ; expect: not-speculatable
  %e = load i32, ptr %aliased ; expect: not-speculatable
  %f = load i32, ptr %copy ; expect: speculatable
  %g = load i32, ptr %slot ; expect: speculatable
  %h = load i32, ptr @global ; expect: speculatable
  ret void
}

; `nofree` on the function covers only the objects that exist on entry.
define void @nofree_function(ptr align 4 dereferenceable(4) %p) nofree {
  %local = call ptr @make()
  call void @unknown()
  %a = load i32, ptr %p ; expect: speculatable
  %b = load i32, ptr %local ; expect: not-speculatable
  ret void
}

define void @coroutine(ptr noalias readonly align 4 dereferenceable(4) %p) presplitcoroutine {
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %a = load i32, ptr %p ; expect: not-speculatable
  ret void
}

define void @calls_that_cannot_free(ptr align 4 dereferenceable(4) %p, ptr align 4 dereferenceable(4) %q,
                                    ptr %accessed, ptr %also.accessed) {
  store i32 0, ptr %accessed
  store i32 0, ptr %also.accessed
  call void @no_free_no_sync()
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  fence syncscope("singlethread") seq_cst
  %a = load i32, ptr %accessed ; expect: speculatable
  call void @no_free()
  %b = load i32, ptr %p ; expect: speculatable
  %c = load i32, ptr %also.accessed ; expect: not-speculatable
  call void @read_only()
  %d = load i32, ptr %q ; expect: speculatable
  ret void
}

define void @reference_count(ptr align 4 dereferenceable(8) %p) {
  %count = atomicrmw sub ptr %p, i32 1 release
  %a = load i32, ptr %p ; expect: not-speculatable
  ret void
}

define void @second_return(ptr align 4 dereferenceable(4) %p, ptr %buffer) {
  %again = call i32 @setjmp(ptr %buffer)
  %a = load i32, ptr %p ; expect: not-speculatable
  ret void
}

define void @results_and_assumptions(ptr %cell, ptr %assumed) {
  %first = call ptr @make()
  %second = call ptr @make()
  %a = load i32, ptr %first ; expect: not-speculatable
  %b = load i32, ptr %second ; expect: speculatable
  %loaded = load ptr, ptr %cell, !dereferenceable !0, !align !0
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %assumed, i64 4), "align"(ptr %assumed, i64 4)]
  fence release
  %c = load i32, ptr %loaded ; expect: not-speculatable
  %d = load i32, ptr %assumed ; expect: not-speculatable
  ret void
}

define void @phis(ptr align 4 dereferenceable(4) %p, i1 %c) {
entry:
  br i1 %c, label %allocate, label %join
allocate:
  %new = call ptr @make()
  br label %join
join:
  %live = phi ptr [ %p, %entry ], [ %new, %allocate ]
  %stale = phi ptr [ @global, %entry ], [ %p, %allocate ]
  %also.live = phi ptr [ %p, %entry ], [ @global, %allocate ]
  br label %early
early:
  %a = load i32, ptr %live ; expect: speculatable
  %b = load i32, ptr %stale ; expect: not-speculatable
  call void @unknown()
  br label %late
late:
  %d = load i32, ptr %also.live ; expect: not-speculatable
  ret void
}

define void @loop(ptr align 4 dereferenceable(4) %p, i1 %c) {
entry:
  br label %header
header:
  %carried = phi ptr [ %p, %entry ], [ %carried, %latch ]
  %renewed = phi ptr [ %p, %entry ], [ %new, %latch ]
  br i1 %c, label %then, label %latch
then:
  %a = load i32, ptr %p ; expect: not-speculatable
  %b = load i32, ptr %carried ; expect: not-speculatable
  %d = load i32, ptr %renewed ; expect: speculatable
  br label %latch
latch:
  %new = call ptr @make()
  br label %header
}

define void @invoke_edge(ptr align 4 dereferenceable(4) %p) personality ptr null {
entry:
  %new = invoke ptr @make() to label %returned unwind label %threw
returned:
  %stale = phi ptr [ %p, %entry ]
  %live = phi ptr [ %new, %entry ]
  br label %next
next:
  %a = load i32, ptr %stale ; expect: not-speculatable
  %b = load i32, ptr %live ; expect: speculatable
  ret void
threw:
  %pad = landingpad { ptr, i32 } cleanup
  ret void
}

define void @dynamic_slot_without_count(ptr align 4 dereferenceable(4) %p) {
  %saved = call ptr @llvm.stacksave.p0()
  %slot = alloca [65536 x i32]
  call void @llvm.stackrestore.p0(ptr %saved)
  %a = load i32, ptr %slot ; expect: not-speculatable
  %b = load i32, ptr %p ; expect: speculatable
  ret void
}

!0 = !{i64 4}
