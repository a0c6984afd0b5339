; REWRITE. A variable gets back a value that was loaded from it.
; RUN: run-case %s | FileCheck %s
; CHECK-NOT: = alloca
define ptr @restores(ptr %first, ptr %second) {
  %v = alloca ptr
  store ptr %first, ptr %v
  %saved = load ptr, ptr %v
  store ptr %second, ptr %v
  store ptr %saved, ptr %v
  br label %next
next:
  %r = load ptr, ptr %v
  ret ptr %r
}

define i32 @main() {
  %p = call ptr @restores(ptr @main, ptr null)
  %wrong = icmp ne ptr %p, @main
  %r = zext i1 %wrong to i32
  ret i32 %r
}
