; Kernels that between them have every figure of a code object.
@shared = addrspace(3) global [3000 x i32] poison

define amdgpu_kernel void @spills(ptr addrspace(1) %out, <16 x i32> inreg %scalars) "amdgpu-num-vgpr"="24" "amdgpu-num-sgpr"="32" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <16 x i32>, ptr addrspace(1) %out, i32 %id
  %a = load volatile <16 x i32>, ptr addrspace(1) %own
  %b = load volatile <16 x i32>, ptr addrspace(1) %own
  %c = load volatile <16 x i32>, ptr addrspace(1) %own
  %d = load volatile <16 x i32>, ptr addrspace(1) %own
  %s = call <8 x i32> asm sideeffect "", "=s"()
  %t = call <8 x i32> asm sideeffect "", "=s"()
  %u = call <8 x i32> asm sideeffect "", "=s"()
  %v = call <8 x i32> asm sideeffect "", "=s"()
  call void asm sideeffect "", "s"(<8 x i32> %s)
  call void asm sideeffect "", "s"(<8 x i32> %t)
  call void asm sideeffect "", "s"(<8 x i32> %u)
  call void asm sideeffect "", "s"(<8 x i32> %v)
  store volatile <16 x i32> %a, ptr addrspace(1) %own
  store volatile <16 x i32> %b, ptr addrspace(1) %own
  store volatile <16 x i32> %c, ptr addrspace(1) %own
  store volatile <16 x i32> %d, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @shares() "amdgpu-flat-work-group-size"="1,128" {
  store volatile i32 1, ptr addrspace(3) @shared
  ret void
}

define amdgpu_kernel void @grows(ptr %callee) {
  call void %callee()
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
