; Sixteen bytes live across blocks. As <16 x i8>, that is sixteen registers.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @mask(ptr addrspace(1) %in, ptr addrspace(1) %out, i1 %hide) {
entry:
  br i1 %hide, label %join, label %read
read:
  %bytes = load <16 x i8>, ptr addrspace(1) %in
  br label %join
join:
  %result = phi <16 x i8> [ zeroinitializer, %entry ], [ %bytes, %read ]
  store <16 x i8> %result, ptr addrspace(1) %out
  ret void
}
