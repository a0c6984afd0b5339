target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir"

%struct.Pair = type { i32, i32 }

define spir_kernel void @choose(ptr addrspace(1) %out, i32 %n) !kernel_arg_type !0 {
  %is.zero = icmp eq i32 %n, 0
  %1 = freeze i1 %is.zero
  %2 = select i1 %1, i32 66, i32 0
  %3 = getelementptr inbounds %struct.Pair, ptr addrspace(1) %out, i32 0, i32 0
  store i32 %2, ptr addrspace(1) %3, align 4
  %4 = getelementptr inbounds %struct.Pair, ptr addrspace(1) %out, i32 0, i32 1
  store i32 0, ptr addrspace(1) %4, align 4
  ret void
}

!0 = !{!"Pair*", !"int"}
