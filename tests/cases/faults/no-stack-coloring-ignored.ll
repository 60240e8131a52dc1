; LLVM's switch for turning off the sharing of locals.
; Right: no locals share, so scratch is at least 512 bytes. Plain llc has 516.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(i32 %i) {
  %first = alloca [64 x i32], align 4, addrspace(5)
  %second = alloca [64 x i32], align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %first)
  %first.i = getelementptr i32, ptr addrspace(5) %first, i32 %i
  store volatile i32 1, ptr addrspace(5) %first.i
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %first)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %second)
  %second.i = getelementptr i32, ptr addrspace(5) %second, i32 %i
  store volatile i32 1, ptr addrspace(5) %second.i
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %second)
  ret void
}
