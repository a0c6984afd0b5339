; REWRITE. With trust_fields, an index stays in the array that it starts in, and types stay as they are.
; RUN: run-case %s --set typed.trust_fields=true | FileCheck %s --implicit-check-not=irrewrite.retyped --implicit-check-not='br i1'
; RUN: exits-with 1 irrewrite -r %S/rules.json %s -o /dev/null 2>&1 | grep 'it covers padding.*set trust_fields'
%struct.Rec = type { i32, [4 x float] }
@padded = global { i8, [3 x i32] } { i8 0, [3 x i32] [i32 5, i32 6, i32 7] }

; CHECK: getelementptr inbounds { i8, [3 x i32] }, ptr @padded, i32 0, i32 1, i{{..}} %
define i32 @element(i64 %i) {
  %array = getelementptr inbounds i8, ptr @padded, i64 4
  %p = getelementptr inbounds i32, ptr %array, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: getelementptr %struct.Rec, ptr %all, i64 {{.*}}, i32 1, i64
define float @in_buffer(ptr %all, i64 %i, i64 %j) !kernel_arg_type !{!"Rec*", !"long", !"long"} {
  %one = getelementptr inbounds %struct.Rec, ptr %all, i64 %i
  %array = getelementptr inbounds i8, ptr %one, i64 4
  %p = getelementptr inbounds float, ptr %array, i64 %j
  %v = load float, ptr %p
  ret float %v
}

define i32 @main() {
  %v = call i32 @element(i64 2)
  %r = sub i32 %v, 7
  ret i32 %r
}
