; REWRITE. Where types come from, and what stays tidy.
; RUN: run-case %s --set 'typed.address_spaces=[0, 1]' | FileCheck %s
%struct.Particle = type { i32, [4 x float] }
@pairs = external global [4 x { i32, float }]
@keep = external global %struct.Particle

; CHECK-LABEL: define void @returns_four_floats(
; CHECK-COUNT-4: getelementptr inbounds { float, float, float, float }, ptr %result, i32 0, i32 {{[0-3]}}
define void @returns_four_floats(ptr sret({ float, float, float, float }) %result, float %x) {
  store float %x, ptr %result
  %b = getelementptr inbounds i8, ptr %result, i32 4
  store float %x, ptr %b
  %c = getelementptr inbounds i8, ptr %result, i32 8
  store float %x, ptr %c
  %d = getelementptr inbounds i8, ptr %result, i32 12
  store float %x, ptr %d
  ret void
}

; CHECK-LABEL: define float @from_metadata(
; CHECK-NOT: irrewrite.retyped
; CHECK: getelementptr %struct.Particle, ptr addrspace(1) %all, i32 %i, i32 1, i32 %j
; CHECK: getelementptr inbounds <4 x float>, ptr addrspace(1) %rows, i32 0, i32 0
; CHECK: call void @declared(ptr addrspace(1) %{{[0-9]+}})
define float @from_metadata(ptr addrspace(1) %all, ptr addrspace(1) %rows, i32 %i, i32 %any) !kernel_arg_type !{!"Particle*", !"float4*", !"int", !"int"} {
  %j = and i32 %any, 3
  %one = getelementptr inbounds [20 x i8], ptr addrspace(1) %all, i32 %i
  %field = getelementptr inbounds i8, ptr addrspace(1) %one, i32 4
  %p = getelementptr inbounds [4 x i8], ptr addrspace(1) %field, i32 %j
  %v = load float, ptr addrspace(1) %p
  store float %v, ptr addrspace(1) %rows
  call void @declared(ptr addrspace(1) %field)
  ret float %v
}

; CHECK-LABEL: define internal void @from_callers(
; CHECK: store i32 1,
; CHECK: store float 0.0
define internal void @from_callers(ptr %p) {
  store i64 1, ptr %p, align 4
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK: getelementptr inbounds [4 x { i32, float }], ptr @pairs, i32 0, i32 1{{$}}
; CHECK-COUNT-2: call void @from_callers
; CHECK-NOT: call
; CHECK: ret void
define void @caller() {
  %other = alloca [2 x i16], i32 2
  %second = getelementptr inbounds i8, ptr @pairs, i32 8
  call void @from_callers(ptr %second)
  call void @from_callers(ptr @pairs)
  call void @from_callers(ptr %other)
  ret void
}

; A narrow store to private memory merges frozen values.
; CHECK-LABEL: define void @private_byte(
; CHECK-DAG: freeze i32
; CHECK-DAG: freeze i8 %b
; CHECK: store i32
define void @private_byte(i32 %i, i8 %b) {
  %a = alloca [4 x i32]
  %p = getelementptr inbounds i8, ptr %a, i32 %i
  store i8 %b, ptr %p
  ret void
}

; CHECK-LABEL: define i32 @already_legal(
; CHECK-NEXT: %p = select i1 %c, ptr %x, ptr %y
; CHECK-NEXT: %v = load i32, ptr %p
define i32 @already_legal(i1 %c, ptr %x, ptr %y) {
  %p = select i1 %c, ptr %x, ptr %y
  %v = load i32, ptr %p
  ret i32 %v
}

declare void @declared(ptr addrspace(1))
