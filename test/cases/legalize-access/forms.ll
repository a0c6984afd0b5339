; REWRITE. Freezes, atomics, and block operations too long to write out.
; RUN: run-case %s | FileCheck %s

; CHECK-LABEL: @merged_fields(
; CHECK-DAG: freeze i8 %a
; CHECK-DAG: freeze i8 %b
; CHECK: store i16
define void @merged_fields(ptr addrspace(7) %p, i8 %a, i8 %b) {
  %one = insertvalue { i8, i8 } poison, i8 %a, 0
  %two = insertvalue { i8, i8 } %one, i8 %b, 1
  store { i8, i8 } %two, ptr addrspace(7) %p
  ret void
}

; CHECK-LABEL: @lanes_stay_lanes(
; CHECK-NOT: freeze
; CHECK: ret void
define void @lanes_stay_lanes(ptr addrspace(7) %p, <8 x float> %v) {
  store <8 x float> %v, ptr addrspace(7) %p
  ret void
}

; CHECK-LABEL: @retyped_atomic(
; CHECK-NEXT: load atomic i128, ptr addrspace(7) %p syncscope("agent") acquire, align 16
define fp128 @retyped_atomic(ptr addrspace(7) %p) {
  %v = load atomic fp128, ptr addrspace(7) %p syncscope("agent") acquire, align 16
  ret fp128 %v
}

; CHECK-LABEL: @billions(
; CHECK-NEXT: %later = alloca
; CHECK: store <4 x i32> zeroinitializer
; CHECK: icmp ult i64 {{.*}}, 250000000
; CHECK: store i8 0
define ptr @billions(ptr addrspace(7) %p) {
  call void @llvm.memset.p7.i64(ptr addrspace(7) %p, i8 0, i64 4000000001, i1 false)
  %later = alloca i8
  ret ptr %later
}

declare void @llvm.memset.p7.i64(ptr addrspace(7), i8, i64, i1)
