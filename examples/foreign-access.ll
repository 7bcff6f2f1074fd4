; %hop has the address of @right, but may access only @left. Hover the pointers, or ask:
;
;   irlens check examples/foreign-access.ll

@left = global [4 x i8] zeroinitializer
@right = global [4 x i8] zeroinitializer

define void @two_ways_to_the_right() {
  %l = ptrtoint ptr @left to i64
  %r = ptrtoint ptr @right to i64
  %gap = sub i64 %r, %l
  %hop = getelementptr i8, ptr @left, i64 %gap
  store i8 1, ptr %hop

  ; Both pointers contribute to this integer, so the result may access either object.
  %sum = add i64 %l, %gap
  %cast = inttoptr i64 %sum to ptr
  store i8 2, ptr %cast
  ret void
}
