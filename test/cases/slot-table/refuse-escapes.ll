; REFUSE. Escapes, and helpers that cannot be given the base.
; RUN: run-case %s | FileCheck %s
@slot_a = external global i64
@jl_state = external global i64

; CHECK-DAG: "reason": "a slot's address escapes into a constant"
define i64 @kernel_integer(ptr %state) {
  ret i64 ptrtoint (ptr @slot_a to i64)
}

; CHECK-DAG: "reason": "a slot's address escapes to 'ret'"
define ptr @kernel_returned(ptr %state) {
  ret ptr @slot_a
}

; CHECK-DAG: "reason": "a slot's address escapes to 'call'"
define void @kernel_passed(ptr %state) {
  call void @kernel_passed(ptr @slot_a)
  ret void
}

; CHECK-DAG: "reason": "a store would not reach the table"
define i64 @kernel_updated(ptr %state) {
  store i64 1, ptr @jl_state
  %v = load i64, ptr @jl_state
  ret i64 %v
}

; CHECK-DAG: "reason": "cannot obtain base: @kernel_stateless has no argument 0"
define i64 @kernel_stateless() {
  %v = load i64, ptr @slot_a
  ret i64 %v
}

; CHECK-DAG: the base: it is exported, and nothing here calls it"
define i64 @exported() {
  %v = load i64, ptr @slot_a
  ret i64 %v
}

; CHECK-DAG: the base: its address is taken"
define ptr @taken() {
  %v = load i64, ptr @slot_a
  ret ptr @taken
}
