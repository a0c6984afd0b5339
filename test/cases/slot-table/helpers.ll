; REWRITE. Helpers are inlined, attributes are repaired, and a runtime global's own address stays.
; RUN: run-case %s | FileCheck %s --implicit-check-not=@slot_ --implicit-check-not=@helper --implicit-check-not=readnone
@slot_a = external global i64
@jl_pair = external global [2 x i64]
@jl_other = external global [2 x i64]
@llvm.compiler.used = appending global [1 x ptr] [ptr @slot_a], section "llvm.metadata"

define internal i64 @helper_inner() noinline {
  %v = load i64, ptr @slot_a
  ret i64 %v
}

define i64 @helper_outer(ptr %p) {
  %v = call i64 @helper_inner()
  %w = load i64, ptr %p
  %sum = add i64 %v, %w
  ret i64 %sum
}

; CHECK: define i64 @kernel(ptr %state) {
define i64 @kernel(ptr readnone %state) memory(none) {
  %v = call i64 @helper_outer(ptr @jl_pair)
  ret i64 %v
}

; CHECK: define i64 @caller(ptr %state) {
; CHECK-NEXT: call i64 @kernel(ptr %state){{$}}
define i64 @caller(ptr readnone %state) memory(none) {
  %v = call i64 @kernel(ptr readnone %state) memory(none)
  ret i64 %v
}

; CHECK-LABEL: @kernel_both(
; CHECK: select i1 %c, [2 x ptr addrspace(1)]
; CHECK: [[OWN:%.*]] = select i1 %c, ptr @jl_pair, ptr @jl_other
; CHECK: call void @observe(ptr [[OWN]],
define void @kernel_both(ptr %state, i1 %c) {
  %p = select i1 %c, ptr @jl_pair, ptr @jl_other
  %first = load i64, ptr %p
  %q = getelementptr i8, ptr %p, i64 8
  %second = load i64, ptr %q
  call void @observe(ptr %p, i64 %first, i64 %second)
  ret void
}

declare void @observe(ptr nocapture readonly, i64, i64)

; CHECK: "symbol": "jl_small_typeof"
; CHECK: "offset": 0,
; CHECK-NEXT: "symbol": "jl_other"
; CHECK: "offset": 8,
; CHECK-NEXT: "symbol": "jl_other"
; CHECK: "offset": 0,
; CHECK-NEXT: "symbol": "jl_pair"

; RUN: exits-with 1 irrewrite -mtriple=air64-apple-macosx %s 2>&1 | grep 'which the target cannot link\|set slots.base'
