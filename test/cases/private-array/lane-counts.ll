; REWRITE. An array is padded to the next length that the target has, or stays.
; RUN: run-case %s --set 'arrays.lane_counts=[8, 2]' | FileCheck %s
; RUN: irrewrite -q -S -r %S/rules.json -mtriple=spirv-unknown-vulkan1.3-compute %s -o /dev/null --report - | grep 'it needs 5 lanes of i32'
; RUN: irrewrite -q -S -r %S/rules.json %s | grep '<5 x i32>'

; CHECK-LABEL: @five(
; CHECK: extractelement <8 x i32>
define i32 @five(i32 %i) {
  %a = alloca [5 x i32]
  store [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5], ptr %a
  %p = getelementptr inbounds i32, ptr %a, i32 %i
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: "reason": "it needs 9 lanes of i32, and lane_counts has no vector so long"
define i32 @nine(i32 %i) {
  %a = alloca [9 x i32]
  %p = getelementptr inbounds i32, ptr %a, i32 %i
  store i32 1, ptr %p
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @main() {
  %v = call i32 @five(i32 4)
  %r = sub i32 %v, 5
  ret i32 %r
}
