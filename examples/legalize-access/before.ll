; No buffer instruction moves seven bytes.
target triple = "amdgcn-amd-amdhsa"

define void @copy(ptr addrspace(7) %from, ptr addrspace(7) %to) {
  %bytes = load <7 x i8>, ptr addrspace(7) %from
  store <7 x i8> %bytes, ptr addrspace(7) %to
  ret void
}
