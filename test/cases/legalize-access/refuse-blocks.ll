; REFUSE. Block operations that a list without bytes cannot cover, and atomic ones.
; RUN: run-case %s --set 'buffer.legal_types=["i32"]' | FileCheck %s

; CHECK: "reason": "no legal types add up to 1000001 bytes at alignment 1"
define void @odd(ptr addrspace(7) %p) {
  call void @llvm.memset.p7.i32(ptr addrspace(7) %p, i8 0, i32 1000001, i1 false)
  ret void
}

; CHECK: "reason": "no legal type divides a run-time length that is a multiple of 2 at alignment 1"
define void @unknown(ptr addrspace(7) %p, i32 %n) {
  %even = shl i32 %n, 1
  call void @llvm.memset.p7.i32(ptr addrspace(7) %p, i8 0, i32 %even, i1 false)
  ret void
}

; CHECK: "reason": "an atomic is never split, and this block operation is atomic in each element"
define void @elements(ptr addrspace(7) %p) {
  call void @llvm.memset.element.unordered.atomic.p7.i32(ptr addrspace(7) align 8 %p, i8 0, i32 16, i32 8)
  ret void
}

; CHECK: "reason": "pointers stay pointers, and ptr is not a legal type
define ptr @pointer(ptr addrspace(7) %p) {
  %v = load atomic ptr, ptr addrspace(7) %p monotonic, align 8
  ret ptr %v
}

declare void @llvm.memset.p7.i32(ptr addrspace(7), i8, i32, i1)
declare void @llvm.memset.element.unordered.atomic.p7.i32(ptr addrspace(7), i8, i32, i32)
