; Could these loads run before the branch that guards them? Hover each one, or ask:
;
;   irlens explain examples/guarded-load.ll:12

; This load lacks two facts: an `as:` group for its cast, and the alignment of %table.
define i32 @second_entry(ptr dereferenceable(8) %table, i1 %wanted) {
entry:
  br i1 %wanted, label %read, label %done
read:
  %device = addrspacecast ptr %table to ptr addrspace(1)
  %slot = getelementptr i32, ptr addrspace(1) %device, i64 1
  %second = load i32, ptr addrspace(1) %slot, align 4
  br label %done
done:
  %result = phi i32 [ %second, %read ], [ 0, %entry ]
  ret i32 %result
}

; This one lacks only the group. LLVM 22 would speculate it all the same, so irlens warns.
define i32 @first_entry(ptr align 4 dereferenceable(8) %table, i1 %wanted) {
entry:
  br i1 %wanted, label %read, label %done
read:
  %device = addrspacecast ptr %table to ptr addrspace(1)
  %first = load i32, ptr addrspace(1) %device, align 4
  br label %done
done:
  %result = phi i32 [ %first, %read ], [ 0, %entry ]
  ret i32 %result
}
