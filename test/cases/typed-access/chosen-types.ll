; REWRITE. The types that the rule chooses suit atomics, sub-byte lanes, helpers, and padding that holds data.
; RUN: run-case %s | FileCheck %s
; CHECK: @swapped = internal global [1 x i32]
@swapped = internal global float 0.0
@zeros = internal constant { i8, i32 } zeroinitializer
declare ptr @memset(ptr, i32, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @swaps() {
  store float 1.0, ptr @swapped
  %old = cmpxchg ptr @swapped, i32 1065353216, i32 0 monotonic monotonic
  %v = load float, ptr @swapped
  %r = bitcast float %v to i32
  ret i32 %r
}

define i32 @byte_beside_atomic() {
  %a = alloca float
  store i32 256, ptr %a
  store i8 1, ptr %a
  %old = cmpxchg ptr %a, i32 257, i32 0 monotonic monotonic
  %r = load i32, ptr %a
  ret i32 %r
}

define internal i32 @element(ptr %p, i64 %i) {
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %v = load i32, ptr %at
  ret i32 %v
}

; The helper needs no case for each field that the index could reach.
; CHECK-NOT: {{br i1|sdiv}}
; CHECK-LABEL: define i32 @copies_padding(
define i32 @first_field(i64 %i) {
  %s = alloca { [4 x i32], float }
  store i32 0, ptr %s
  %v = call i32 @element(ptr %s, i64 %i)
  ret i32 %v
}

define i32 @copies_padding() {
  %a = alloca { i8, i32 }
  %b = alloca { i8, i32 }
  call ptr @memset(ptr %a, i32 7, i64 8)
  call ptr @memset(ptr %b, i32 9, i64 8)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %first = call i32 @memcmp(ptr %a, ptr %b, i64 8)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr @zeros, i64 8, i1 false)
  %second = call i32 @memcmp(ptr @zeros, ptr %b, i64 8)
  %r = or i32 %first, %second
  ret i32 %r
}

define i32 @bits(i64 %i) {
  %a = alloca { i8, i32 }
  %at = getelementptr i8, ptr %a, i64 %i
  store <8 x i1> zeroinitializer, ptr %at
  %v = load <8 x i1>, ptr %at
  %byte = bitcast <8 x i1> %v to i8
  %r = zext i8 %byte to i32
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @swaps()
  %b = call i32 @byte_beside_atomic()
  %c = call i32 @first_field(i64 0)
  %d = call i32 @copies_padding()
  %e = call i32 @bits(i64 2)
  %ab = or i32 %a, %b
  %cd = or i32 %c, %d
  %abcd = or i32 %ab, %cd
  %all = or i32 %abcd, %e
  %wrong = icmp ne i32 %all, 0
  %r = zext i1 %wrong to i32
  ret i32 %r
}
