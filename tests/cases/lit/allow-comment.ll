; A comment allows one code on its own line, or alone, on the next.
@a = global i8 0
define void @f() {
  store i32 1, ptr @a ; irlens: allow foreign-access
  ; irlens: allow foreign-access
  store i32 2, ptr @a
  store i32 3, ptr @a ; expect: foreign-access
  ; irlens: allow tbaa-conflict
  store i32 4, ptr @a ; expect: foreign-access
  ret void
}
;--- Without split-file, this is a mere comment.
@b = global ptr @a
