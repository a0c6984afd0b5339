; REWRITE. The optimiser folds the - 1 of s->c[i - 1] into the field's offset, so the address starts in the field before.
; The array is then chosen at run time. An index that may wrap keeps its wrap.

%S = type { i32, [20 x float], [20 x i32] }
@s = global %S zeroinitializer
@words = global [4 x i32] [i32 10, i32 11, i32 12, i32 13]

; CHECK-LABEL: @shifted(
; CHECK-DAG: getelementptr %S, ptr @s, i32 0, i32 1, i{{.*}} %
; CHECK-DAG: getelementptr %S, ptr @s, i32 0, i32 2, i{{.*}} %
define void @shifted(i64 %i, i32 %value) {
  %before = getelementptr i8, ptr @s, i64 80
  %p = getelementptr i32, ptr %before, i64 %i
  store i32 %value, ptr %p
  ret void
}

; An index that is not negative cannot leave the last field.
; CHECK-LABEL: @plain(
; CHECK-NOT: br
; CHECK: getelementptr inbounds %S, ptr @s, i32 0, i32 2, i64 %i
define i32 @plain(i32 %unsigned) {
  %i = zext i32 %unsigned to i64
  %c = getelementptr inbounds i8, ptr @s, i64 84
  %p = getelementptr inbounds i32, ptr %c, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @anywhere(
; CHECK: getelementptr %S, ptr @s, i32 0, i32 1, i{{.*}} %
define i32 @anywhere(i64 %i) {
  %p = getelementptr inbounds i32, ptr @s, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}

; This starts in an array, and may still mean the field behind it.
@tail = global { [3 x i32], i32 } { [3 x i32] [i32 1, i32 2, i32 3], i32 4 }
define i32 @next_word(i64 %i) {
  %word = getelementptr i32, ptr @tail, i64 %i
  %p = getelementptr i8, ptr %word, i64 4
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @wrapping(i32 %tagged) {
  %bytes = shl i32 %tagged, 2
  %p = getelementptr inbounds i8, ptr @words, i32 %bytes
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @main() {
  call void @shifted(i64 3, i32 100)
  call void @shifted(i64 0, i32 20)
  %a = call i32 @plain(i32 2)
  %b = call i32 @anywhere(i64 20)
  %c = call i32 @anywhere(i64 23)
  %d = call i32 @wrapping(i32 1073741825)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %e = call i32 @next_word(i64 2)
  %all = add i32 %sum, %e
  %r = sub i32 %all, 235
  ret i32 %r
}

; RUN: run-case %s | FileCheck %s
