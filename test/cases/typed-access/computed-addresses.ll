; REWRITE. An address that is passed, returned, compared or subtracted keeps its whole offset, also past its object.
; RUN: run-case %s | FileCheck %s
; CHECK: @scalar = internal global [1 x i32]
@scalar = internal global i32 5
@record = internal global { i32, i32 } { i32 1, i32 2 }
@kept = internal global ptr null

define internal i32 @sum(ptr %begin, ptr %end) noinline {
entry:
  br label %test
test:
  %p = phi ptr [ %begin, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %t, %body ]
  %done = icmp eq ptr %p, %end
  br i1 %done, label %exit, label %body
body:
  %v = load i32, ptr %p
  %t = add i32 %s, %v
  %next = getelementptr inbounds i32, ptr %p, i32 1
  br label %test
exit:
  ret i32 %s
}

; A callee that cannot be inlined has its caller's object retyped.
define internal i32 @count(ptr %begin, ptr %end) {
  %isEmpty = icmp eq ptr %begin, %end
  br i1 %isEmpty, label %none, label %some
none:
  ret i32 0
some:
  %next = getelementptr inbounds i8, ptr %begin, i32 4
  %first = load i32, ptr %begin
  %rest = call i32 @count(ptr %next, ptr %end)
  %all = add i32 %first, %rest
  ret i32 %all
}

define internal ptr @end_of_scalar(i32 %n) {
  %end = getelementptr inbounds i32, ptr @scalar, i32 %n
  store ptr %end, ptr @kept
  ret ptr %end
}

define i32 @run(i32 %n) {
  %x = alloca i32
  store i32 5, ptr %x
  %end = getelementptr inbounds i32, ptr %x, i32 %n
  %five = call i32 @sum(ptr %x, ptr %end)
  %past = getelementptr inbounds { i32, i32 }, ptr @record, i32 %n
  %three = call i32 @count(ptr @record, ptr %past)
  %returned = call ptr @end_of_scalar(i32 %n)
  %stored = load ptr, ptr @kept
  %start = ptrtoint ptr @scalar to i32
  %first = ptrtoint ptr %returned to i32
  %second = ptrtoint ptr %stored to i32
  %four = sub i32 %first, %start
  %again = sub i32 %second, %start
  %a = add i32 %five, %three
  %b = add i32 %four, %again
  %all = add i32 %a, %b
  ret i32 %all
}

define i32 @main() {
  %all = call i32 @run(i32 1)
  %r = sub i32 %all, 16
  ret i32 %r
}
