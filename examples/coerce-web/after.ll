target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @mask(ptr addrspace(1) %in, ptr addrspace(1) %out, i1 %hide) {
entry:
  br i1 %hide, label %join, label %read

read:                                             ; preds = %entry
  %bytes = load <16 x i8>, ptr addrspace(1) %in, align 16
  %0 = freeze <16 x i8> %bytes
  %1 = bitcast <16 x i8> %0 to <4 x i32>
  br label %join

join:                                             ; preds = %read, %entry
  %result = phi <4 x i32> [ zeroinitializer, %entry ], [ %1, %read ]
  store <4 x i32> %result, ptr addrspace(1) %out, align 16
  ret void
}
