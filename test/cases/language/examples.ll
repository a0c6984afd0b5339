; REWRITE. The examples of the rule language.
; RUN: run-case %s | FileCheck %s

; CHECK-LABEL: define i32 @shifts(
; CHECK-NEXT: %a = shl i32 %x, 3
; CHECK-NEXT: [[FROZEN:%.*]] = freeze i32 %a
; CHECK-NEXT: ashr i32 [[FROZEN]], 31
define i32 @shifts(i32 %x) {
  %a = mul nsw i32 8, %x
  %r = sdiv i32 %a, 16
  ret i32 %r
}

; CHECK-LABEL: define i32 @commuted(
; CHECK-NEXT: %s1 = add i32 %b, %b
; CHECK-NEXT: %s2 = add i32 %b, %b
define i32 @commuted(i32 %a, i32 %b) {
  %ab = and i32 %a, %b
  %ba = and i32 %b, %a
  %r1 = or i32 %ab, %b
  %r2 = or i32 %b, %ab
  %r3 = or i32 %ba, %b
  %r4 = or i32 %b, %ba
  %s1 = add i32 %r1, %r2
  %s2 = add i32 %r3, %r4
  %r = sub i32 %s1, %s2
  ret i32 %r
}

; A select's condition is in its own web, and a switch takes the new type.
; CHECK-LABEL: define i32 @counts(
; CHECK: %flag = phi i32
; CHECK: %n = phi i32
; CHECK: and i32 {{.*}}, 7
; CHECK: switch i32 %{{.*}}, label %loop [
; CHECK-NEXT: i32 7, label %done
define i32 @counts() {
entry:
  br label %loop
loop:
  %flag = phi i1 [ true, %entry ], [ %flipped, %loop ]
  %n = phi i3 [ 0, %entry ], [ %next, %loop ]
  %flipped = select i1 %flag, i1 false, i1 %flag
  %next = add nuw i3 %n, 1
  switch i3 %next, label %loop [ i3 -1, label %done ]
done:
  %r = zext i1 %flipped to i32
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @shifts(i32 -5)
  %b = call i32 @commuted(i32 12, i32 10)
  %c = call i32 @counts()
  %ab = add i32 %a, 2
  %abc = or i32 %ab, %b
  %r = or i32 %abc, %c
  ret i32 %r
}
