; REWRITE. The convergent call stays outside the branch.
; RUN: run-case %s | FileCheck %s
; CHECK-LABEL: define i16 @shuffles(
; CHECK-NEXT: %r = call i16 @shuffle.i16(i16 %x, i32 noundef %lane)
; CHECK-NEXT: br i1 %c
define i16 @shuffles(i16 %x, i32 %lane, i1 %c) convergent {
  %w = zext i16 %x to i32
  %s = call i32 @shuffle.i32(i32 %w, i32 noundef %lane)
  br i1 %c, label %then, label %else
then:
  %r = trunc i32 %s to i16
  ret i16 %r
else:
  ret i16 0
}

declare i32 @shuffle.i32(i32, i32) convergent

; CHECK: ; Function Attrs: convergent nounwind
; CHECK-NEXT: declare i16 @shuffle.i16(i16, i32)
