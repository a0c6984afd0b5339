; REWRITE. An access that becomes wider loses the metadata and attributes that its other bytes contradict.
; RUN: run-case %s > %t && FileCheck %s --implicit-check-not=writeonly --implicit-check-not=' i24' < %t
; RUN: irrewrite -q -r %S/rules.json %s | opt -passes=gvn | lli
; CHECK-NOT: !noalias
define i32 @f(i64 %i, i64 %j, i64 %k) noinline {
  %a = alloca [4 x i32]
  %w = getelementptr inbounds [4 x i32], ptr %a, i64 0, i64 %k
  store i32 0, ptr %w
  %p = getelementptr inbounds [4 x i32], ptr %a, i64 0, i64 %i
  %q0 = getelementptr inbounds [4 x i32], ptr %a, i64 0, i64 %j
  %q = getelementptr inbounds i8, ptr %q0, i64 1
  store i8 1, ptr %q, !alias.scope !3, !noalias !0
  store i8 42, ptr %p, !alias.scope !0, !noalias !3
  store i8 2, ptr %q, !alias.scope !3, !noalias !0
  %v = load i32, ptr %w
  ret i32 %v
}

define internal void @set_byte(ptr writeonly %p) noinline memory(argmem: write) {
  store i8 1, ptr %p
  ret void
}

define i32 @main() {
  %word = alloca i32
  store i32 256, ptr %word
  call void @set_byte(ptr %word)
  %both = load i32, ptr %word
  %v = call i32 @f(i64 0, i64 0, i64 0)
  %low = and i32 %v, 255
  %sum = add i32 %low, %both
  %r = sub i32 %sum, 299
  ret i32 %r
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4, !2}
