; REWRITE. A block operation's length is a call that is inlined, and so freed, in the same run.
; RUN: run-case %s | FileCheck %s --implicit-check-not=llvm.memcpy
; CHECK: define void @k(
@a = global [64 x i8] zeroinitializer
@b = global [64 x i8] zeroinitializer
@f = global [8 x float] zeroinitializer
@g = global [8 x i16] zeroinitializer
define internal i64 @len(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %v = load i32, ptr %q
  %w = zext i32 %v to i64
  ret i64 %w
}
define void @k(i64 %i) {
  %n = call i64 @len(ptr @g, i64 %i)
  %m = call i64 @len(ptr @f, i64 %i)
  call void @llvm.memcpy.p0.p0.i64(ptr @a, ptr @b, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @a, ptr @b, i64 %m, i1 false)
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
