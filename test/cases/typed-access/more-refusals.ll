; REFUSE. Each precondition, with its message.
; RUN: run-case %s | FileCheck %s
@padded = external global { i8, i32 }
@floats = external global [4 x float]
@flags = external global [4 x i1]
@mixed = external global { i32, float, i32, float, i32, float, i32, float, i32, float }

; CHECK: "reason": "a pointer into an alloca is merged with one into another object"
define i32 @two_allocas(i1 %c) {
  %a = alloca i32
  %b = alloca i32
  %p = select i1 %c, ptr %a, ptr %b
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: "reason": "an address has no known object"
define i32 @loaded(ptr %p) {
  %q = load ptr, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}

; CHECK: "reason": "it covers padding, in an object of { i8, i32 }, whose type is fixed"
define void @over_padding() {
  store i32 1, ptr @padded
  ret void
}

; CHECK: "reason": "it covers padding, which can hold another union member's data
define void @cleared_padding() {
  call void @llvm.memset.p0.i32(ptr @padded, i8 0, i32 8, i1 false)
  ret void
}

; CHECK: "reason": "an atomic operation on i32 cannot work on a field of float
define void @atomic_on_float() {
  %old = atomicrmw add ptr @floats, i32 1 monotonic
  ret void
}

; CHECK: "reason": "a volatile access covers only part of a field
define i8 @volatile_byte() {
  %v = load volatile i8, ptr @floats
  ret i8 %v
}

; CHECK: "reason": "it covers a field of i1, which does not hold whole bytes
define void @bytes_over_bits() {
  store i16 3, ptr @flags
  ret void
}

; CHECK: "reason": "a run-time offset chooses between different fields
define i16 @any_field(i32 %i) {
  %p = getelementptr i16, ptr @mixed, i32 %i
  %v = load i16, ptr %p
  ret i16 %v
}

; CHECK: "reason": "no field starts at this address
define i64 @inside_a_field() {
  %p = getelementptr i8, ptr @floats, i32 1
  %v = ptrtoint ptr %p to i64
  ret i64 %v
}

; CHECK: "reason": "<vscale x 4 x i32> is a scalable vector
define void @scalable() {
  store <vscale x 4 x i32> zeroinitializer, ptr @floats
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

; CHECK: "reason": "pointers to different types are merged, and the result is used as an address"
declare void @takes(ptr)
define void @passes_either(i1 %c) {
  %p = select i1 %c, ptr @floats, ptr @mixed
  call void @takes(ptr %p)
  ret void
}
