; Two locals lie beyond the reach of an immediate, in any order. One holds its own address.
target triple = "amdgcn-amd-amdhsa"

define void @far(i32 %value) {
  %first = alloca [9000 x i8], align 4, addrspace(5)
  %second = alloca [9000 x i8], align 4, addrspace(5)
  %third = alloca [9000 x i8], align 16, addrspace(5)
  store volatile i32 %value, ptr addrspace(5) %first
  %first.1 = getelementptr inbounds i32, ptr addrspace(5) %first, i32 1
  store volatile i32 %value, ptr addrspace(5) %first.1
  store volatile i32 %value, ptr addrspace(5) %second
  %second.1 = getelementptr inbounds i32, ptr addrspace(5) %second, i32 1
  store volatile ptr addrspace(5) %second, ptr addrspace(5) %second.1
  store volatile i32 %value, ptr addrspace(5) %third
  %third.1 = getelementptr inbounds i32, ptr addrspace(5) %third, i32 1
  store volatile i32 %value, ptr addrspace(5) %third.1
  ret void
}
