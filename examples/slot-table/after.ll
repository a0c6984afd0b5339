
define ptr @kernel(ptr %state, i1 %flag) {
  %1 = getelementptr i8, ptr %state, i64 24
  %2 = load ptr addrspace(1), ptr %1, align 8
  %3 = getelementptr inbounds i64, ptr addrspace(1) %2, i64 1
  %slot = select i1 %flag, ptr addrspace(1) %3, ptr addrspace(1) %2
  %4 = load i64, ptr addrspace(1) %slot, align 8
  %5 = inttoptr i64 %4 to ptr
  ret ptr %5
}
