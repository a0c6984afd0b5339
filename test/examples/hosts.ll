; RUN: example-new-pass-manager < %root/examples/coerce-web/before.ll | grep 'phi <4 x i32>'
; RUN: example-legacy-pass-manager < %root/examples/private-array/before.ll | grep 'extractelement <4 x i32> %values, i64 %i'
; RUN: example-compiled-host < %root/examples/coerce-web/before.ll | grep 'phi <4 x i32>'
; RUN: example-own-kind < %s | FileCheck %s

; CHECK: %varying = call i32 @broadcast(i32 %own)
; CHECK-NEXT: %sum = add i32 %shared, 64
define i32 @f(i32 inreg %shared, i32 %own) {
  %size = call i32 @wave_size()
  %uniform = call i32 @broadcast(i32 %shared)
  %varying = call i32 @broadcast(i32 %own)
  %sum = add i32 %uniform, %size
  ret i32 %sum
}

declare i32 @wave_size()
declare i32 @broadcast(i32)
