; RUN: example-web-rule < %s > %t 2> %t.errors
; RUN: FileCheck %s < %t
; RUN: FileCheck %s --check-prefix=REFUSAL < %t.errors
; RUN: lli %s && lli %t

; CHECK: %sum = phi <2 x i32>
; CHECK: xor <2 x i32> %sum,
define i32 @main() {
entry:
  br label %loop
loop:
  %sum = phi i64 [ 1099511627776, %entry ], [ %next, %loop ]
  %i = phi i32 [ 1, %entry ], [ %j, %loop ]
  %wide = zext i32 %i to i64
  %next = xor i64 %sum, %wide
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, 5
  br i1 %more, label %loop, label %done
done:
  %wrong = icmp ne i64 %next, 1099511627780
  %status = zext i1 %wrong to i32
  ret i32 %status
}

; CHECK: %index = select i1 %c, i64 1, i64 2
; REFUSAL: rule 'halves' refused in @indexed: an index is better left whole
define ptr @indexed(ptr %p, i1 %c) {
  %index = select i1 %c, i64 1, i64 2
  %q = getelementptr i32, ptr %p, i64 %index
  ret ptr %q
}
