; REWRITE. Scaling an index to bytes can drop its top bits, so the lane must lose them too, or it would be poison.

; CHECK-LABEL: @wraps(
; CHECK-NEXT: [[LANE:%.*]] = and i64 %tagged, 4611686018427387903
; CHECK-NEXT: extractelement <4 x i32> %values, i64 [[LANE]]
define i32 @wraps(<4 x i32> %values, i64 %tagged) {
  %a = alloca [4 x i32], align 16
  store <4 x i32> %values, ptr %a
  %bytes = shl i64 %tagged, 2
  %p = getelementptr inbounds i8, ptr %a, i64 %bytes
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @too_narrow_to_wrap(
; CHECK-NOT: and
; CHECK: extractelement
define i32 @too_narrow_to_wrap(<4 x i32> %values, i32 %i) {
  %a = alloca [4 x i32], align 16
  store <4 x i32> %values, ptr %a
  %p = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %p
  ret i32 %v
}

; RUN: run-case %s | FileCheck %s
