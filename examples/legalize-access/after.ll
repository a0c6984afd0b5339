target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define void @copy(ptr addrspace(7) %from, ptr addrspace(7) %to) {
  %1 = load i32, ptr addrspace(7) %from, align 8
  %2 = getelementptr inbounds nuw i8, ptr addrspace(7) %from, i32 4
  %3 = load i16, ptr addrspace(7) %2, align 4
  %4 = getelementptr inbounds nuw i8, ptr addrspace(7) %from, i32 6
  %5 = load i8, ptr addrspace(7) %4, align 2
  store i32 %1, ptr addrspace(7) %to, align 8
  %6 = getelementptr inbounds nuw i8, ptr addrspace(7) %to, i32 4
  store i16 %3, ptr addrspace(7) %6, align 4
  %7 = getelementptr inbounds nuw i8, ptr addrspace(7) %to, i32 6
  store i8 %5, ptr addrspace(7) %7, align 2
  ret void
}
