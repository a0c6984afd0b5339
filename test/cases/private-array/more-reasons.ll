; SKIP. Each array stays, with its reason.
; RUN: run-case %s | FileCheck %s
target datalayout = "e-ni:10"

; CHECK: "reason": "its size, 260 bytes, is over max_bytes, 256"
define void @large() {
  %a = alloca [65 x i32]
  ret void
}

; CHECK-COUNT-2: "reason": "its address merges with another object's"
define i32 @merged(i1 %c) {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %p = select i1 %c, ptr %a, ptr %b
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: "reason": "its address escapes to a comparison with another object's"
define i1 @compared(ptr %other) {
  %a = alloca [2 x i32]
  %c = icmp eq ptr %a, %other
  ret i1 %c
}

; CHECK: "reason": "an access is atomic"
define void @atomic() {
  %a = alloca [2 x i32]
  %old = atomicrmw add ptr %a, i32 1 monotonic
  ret void
}

; CHECK: "reason": "the size of a block operation is unknown"
define void @cleared(i64 %n) {
  %a = alloca [2 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 %n, i1 false)
  ret void
}

; CHECK: "reason": "the size of an access is over the array's"
define void @overrun() {
  %a = alloca [2 x i32]
  store i128 0, ptr %a
  ret void
}

; CHECK: "reason": "its size is unknown: <vscale x 4 x i32> is a scalable vector"
define void @scalable() {
  %a = alloca <vscale x 4 x i32>
  ret void
}

; CHECK: "reason": "ptr addrspace(10) cannot be taken apart into bytes"
define i32 @punned(ptr addrspace(10) %x) {
  %a = alloca [2 x i64]
  store ptr addrspace(10) %x, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK: "reason": "its address merges with another object's: an alloca outside the entry block
define void @fresh_each_trip() {
entry:
  br label %loop
loop:
  %last = phi ptr [ poison, %entry ], [ %a, %loop ]
  %a = alloca [2 x i32]
  br label %loop
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
