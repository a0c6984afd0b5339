; InstCombine has turned the copy of a two-field struct into one i64 store. This is typed-pointer text, as it printed it.
target triple = "spir"

%struct.Pair = type { i32, i32 }

define spir_kernel void @choose(%struct.Pair addrspace(1)* %out, i32 %n) !kernel_arg_type !0 {
  %is.zero = icmp eq i32 %n, 0
  %both = select i1 %is.zero, i64 66, i64 0
  %wide = bitcast %struct.Pair addrspace(1)* %out to i64 addrspace(1)*
  store i64 %both, i64 addrspace(1)* %wide, align 4
  ret void
}

!0 = !{!"Pair*", !"int"}
