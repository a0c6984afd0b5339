; SKIP. A block operation does not move a non-integral pointer as integers, whichever of the types shows it.
; RUN: run-case %s | FileCheck %s
; RUN: irrewrite -q -r intel-scratch --set scratch.base=0 %s -o /dev/null --report - | FileCheck %s
; CHECK-COUNT-3: "reason": "ptr addrspace(10) cannot be taken apart into bytes"
target datalayout = "e-ni:10"
define void @f(ptr %to, ptr %from) {
  %a = alloca [2 x ptr addrspace(10)]
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %a, ptr align 8 %from, i64 16, i1 false)
  call void @collect()
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %a, i64 16, i1 false)
  ret void
}
declare void @collect()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

@roots = external global [2 x ptr addrspace(10)]
define void @by_the_other_side(ptr %to) {
  %a = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @roots, i64 16, i1 false)
  call void @collect()
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 16, i1 false)
  ret void
}

define ptr addrspace(10) @half_a_pointer(ptr %from) {
  %a = alloca [16 x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %a, ptr align 8 %from, i64 12, i1 false)
  %v = load ptr addrspace(10), ptr %a
  ret ptr addrspace(10) %v
}
