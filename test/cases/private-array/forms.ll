; REWRITE. Freezes, comparisons and wrapping.
; RUN: run-case %s | FileCheck %s --implicit-check-not='= alloca'

; CHECK-LABEL: @narrow_store(
; CHECK-DAG: freeze i32
; CHECK-DAG: freeze i8 %b
; CHECK: insertelement
define i32 @narrow_store(i64 %i, i64 %j, i8 %b) {
  %a = alloca [4 x i32]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %b, ptr %p
  %q = getelementptr inbounds i32, ptr %a, i64 %j
  %v = load i32, ptr %q
  ret i32 %v
}

; CHECK-LABEL: @below(
; CHECK-NEXT: icmp slt i64 %i, %j
define i1 @below(i64 %i, i64 %j) {
  %a = alloca [4 x i32]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds [4 x i8], ptr %a, i64 %j
  %c = icmp ult ptr %p, %q
  ret i1 %c
}

; Without inbounds, a stride of 12 can wrap around to byte 4.
define i32 @wraps(i64 %i) {
  %a = alloca [3 x i32]
  store <3 x i32> <i32 1, i32 0, i32 2>, ptr %a, align 4
  %p = getelementptr [12 x i8], ptr %a, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @pointers(
; CHECK: extractelement <2 x ptr>
define ptr @pointers(ptr %x, i64 %i) {
  %a = alloca [2 x ptr]
  store ptr %x, ptr %a
  %p = getelementptr inbounds ptr, ptr %a, i64 %i
  %v = load ptr, ptr %p
  ret ptr %v
}

define i32 @main() {
  %r = call i32 @wraps(i64 -6148914691236517205)
  ret i32 %r
}
