target triple = "amdgcn-amd-amdpal"

@shared = addrspace(3) global [1024 x i32] poison

define amdgpu_cs void @compute(i32 %index) {
  %table = alloca [60 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %table, i32 %index
  store volatile i32 1, ptr addrspace(5) %at
  store volatile i32 1, ptr addrspace(3) @shared
  call void asm sideeffect "", "~{v99}"()
  ret void
}

define amdgpu_ps void @pixel() {
  call void asm sideeffect "", "~{v149}"()
  ret void
}
