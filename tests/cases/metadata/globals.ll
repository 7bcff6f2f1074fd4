@a = global i8 0
@b = global i8 0, !associated !{ptr @a}
@c = global i8 0, !associated !{ptr @c} ; expect: metadata-attachment
@d = global i8 0, !associated !{i32 0} ; expect: metadata-attachment
@e = external global i8, !implicit.ref !{ptr @a} ; expect: metadata-attachment
@anywhere = external global i8, !absolute_symbol !{i64 -1, i64 -1}
@nowhere = external global i8, !absolute_symbol !{i64 0, i64 0} ; expect: metadata-attachment
@narrow = external global i8, !absolute_symbol !{i32 0, i32 8} ; expect: metadata-attachment

define ptr @counted() !prof !0 !kcfi_type !{i32 7} { ret ptr null }
define void @twice() !prof !0 !prof !0 { ret void } ; expect: metadata-attachment
define void @weighted() !prof !{!"branch_weights", i32 1} { ret void } ; expect: metadata-attachment
define void @wide() !kcfi_type !{i64 7} { ret void } ; expect: metadata-attachment
declare !prof !0 void @declared() ; expect: metadata-attachment
@chosen = ifunc void (), ptr @counted, !prof !0 ; expect: metadata-attachment

!0 = !{!"function_entry_count", i64 10}
