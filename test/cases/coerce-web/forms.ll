; REWRITE. What is done on the words, and what is frozen.
; RUN: run-case %s | FileCheck %s

; CHECK-LABEL: @known_defined(
; CHECK-NOT: freeze
; CHECK: phi i32
define void @known_defined(i1 %c, <4 x i8> noundef %v, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %l = load <4 x i8>, ptr %p, !noundef !{}
  br label %join
join:
  %m = phi <4 x i8> [ %v, %entry ], [ %l, %then ]
  store <4 x i8> %m, ptr %p
  ret void
}

; CHECK-LABEL: @holed_constant(
; CHECK: select i1 %c, i32 196609, i32 poison
define i32 @holed_constant(i1 %c) {
  %m = select i1 %c, <4 x i8> <i8 1, i8 poison, i8 3, i8 undef>, <4 x i8> poison
  %w = bitcast <4 x i8> %m to i32
  ret i32 %w
}

; CHECK-LABEL: @cancels(
; CHECK-NEXT: [[X:%.*]] = xor i32 %a, %b
; CHECK-NEXT: %m = select i1 %c, i32 [[X]], i32 %a
; CHECK-NEXT: ret i32 %m
define i32 @cancels(i1 %c, i32 %a, i32 %b) {
  %va = bitcast i32 %a to <4 x i8>
  %vb = bitcast i32 %b to <4 x i8>
  %x = xor <4 x i8> %va, %vb
  %m = select i1 %c, <4 x i8> %x, <4 x i8> %va
  %w = bitcast <4 x i8> %m to i32
  ret i32 %w
}

; The masked addition reads each operand twice.
; CHECK-LABEL: @adds(
; CHECK: freeze i32 %a
; CHECK-NOT: nsw
; CHECK: add i32
define i32 @adds(i1 %c, i32 %a) {
  %va = bitcast i32 %a to <4 x i8>
  %x = add nsw <4 x i8> %va, <i8 1, i8 2, i8 3, i8 4>
  %m = select i1 %c, <4 x i8> %x, <4 x i8> %va
  %w = bitcast <4 x i8> %m to i32
  ret i32 %w
}

; CHECK-LABEL: @crosses_without_a_phi(
; CHECK: [[W:%.*]] = load <2 x i32>, ptr %p, align 8
; CHECK: then:
; CHECK-NEXT: store volatile <2 x i32> [[W]], ptr %q, align 2, !nontemporal
define void @crosses_without_a_phi(ptr %p, ptr %q) {
  %v = load <8 x i8>, ptr %p
  br label %then
then:
  store volatile <8 x i8> %v, ptr %q, align 2, !nontemporal !{i32 1}
  ret void
}

; CHECK-LABEL: @out_of_callbr(
; CHECK: phi i32
define void @out_of_callbr(ptr %p) {
entry:
  %v = callbr <4 x i8> asm "", "=r,!i"() to label %join [label %other]
other:
  br label %join
join:
  %m = phi <4 x i8> [ %v, %entry ], [ zeroinitializer, %other ]
  store <4 x i8> %m, ptr %p
  ret void
}

; CHECK-LABEL: @refers_to_itself(
; CHECK-NOT: phi <
define void @refers_to_itself(ptr %p) {
entry:
  br label %join
dead:
  %x = xor <4 x i8> %x, %y
  %y = mul <4 x i8> %y, %x
  br label %join
join:
  %m = phi <4 x i8> [ zeroinitializer, %entry ], [ %x, %dead ]
  store <4 x i8> %m, ptr %p
  ret void
}

; CHECK-LABEL: @not_optimised(
; CHECK-NEXT: select i1 %c, <4 x i8>
define <4 x i8> @not_optimised(i1 %c, <4 x i8> %v) noinline optnone {
  %m = select i1 %c, <4 x i8> %v, <4 x i8> zeroinitializer
  ret <4 x i8> %m
}

; CHECK-LABEL: @scalable(
; CHECK-NEXT: select i1 %c, <vscale x 4 x i8>
define <vscale x 4 x i8> @scalable(i1 %c, <vscale x 4 x i8> %v) {
  %m = select i1 %c, <vscale x 4 x i8> %v, <vscale x 4 x i8> zeroinitializer
  ret <vscale x 4 x i8> %m
}
