; REWRITE. A buffer keeps the type of its metadata where that provably fits. Otherwise the IR and the report give its
; new one. Nothing is assumed of its alignment or its size.
; RUN: run-case %s | FileCheck %s
target datalayout = "e-i64:64-p3:32:32"
%struct.S = type { i32, [2 x [3 x i32]] }
%struct.Pixel = type { float, float }
%Pair = type { i32, i32 }
@shared = internal addrspace(3) global [2 x i32] zeroinitializer
@pixel = external global %struct.Pixel

; CHECK-LABEL: @leaves_field(
; CHECK-SAME: !irrewrite.retyped
; CHECK: getelementptr inbounds i32, ptr %s, i64
define i32 @leaves_field(ptr %s, i64 %i) !kernel_arg_type !{!"S*", !"long"} {
  %a = getelementptr inbounds i8, ptr %s, i64 4
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %unused = getelementptr %struct.S, ptr %s, i64 0
  ret i32 %v
}

; A buffer of five bytes has no second word to load.
; CHECK-LABEL: @last_byte(
; CHECK: load i8
define i8 @last_byte(ptr align 4 %words) !kernel_arg_type !{!"uint*"} {
  %p = getelementptr inbounds i8, ptr %words, i64 4
  %v = load i8, ptr %p
  ret i8 %v
}

; Offsets have their own pointer's width, whatever else the function uses.
; CHECK-LABEL: @past_two_gibibytes(
; CHECK-NOT: irrewrite.retyped
; CHECK: [[WIDE:%.*]] = sext i32 %i to i64
; CHECK: mul i64 [[WIDE]], 4
define i8 @past_two_gibibytes(ptr %p, i32 %i) !kernel_arg_type !{!"uchar*", !"int"} {
  %near = getelementptr inbounds i8, ptr addrspace(3) @shared, i32 4
  store i32 %i, ptr addrspace(3) %near
  %q = getelementptr inbounds i32, ptr %p, i32 %i
  %v = load i8, ptr %q
  ret i8 %v
}

; The base type says what a typedef is, though a struct has its name.
; CHECK-LABEL: @namesake(
; CHECK-NOT: irrewrite.retyped
; CHECK: getelementptr inbounds i16, ptr %out, i32 1
define void @namesake(ptr %out) !kernel_arg_type !{!"Pixel*"} !kernel_arg_base_type !{!"ushort*"} {
  %p = getelementptr inbounds i8, ptr %out, i64 2
  store i16 0, ptr %p
  ret void
}

; The element before %p need not be whole, so the path to its second field is not inbounds.
; CHECK-LABEL: @step_back(
; CHECK: getelementptr %Pair, ptr %p, i32 -1, i32 1
define i32 @step_back(ptr %p) {
  %second = getelementptr inbounds %Pair, ptr %p, i64 0, i32 1
  %before = getelementptr inbounds i8, ptr %second, i64 -8
  %a = load i32, ptr %second
  %b = load i32, ptr %before
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK: "retyped": [
; CHECK: "argument": 0,
; CHECK-NEXT: "declared": "S",
; CHECK-NEXT: "function": "leaves_field",
; CHECK-NEXT: "type": "i32"
; CHECK: "function": "last_byte",
; CHECK-NEXT: "type": "i8"
; CHECK-NOT: "function"
