; 16-bit spills (SI_SPILL_V16_*) beside wider ones.
; Right: no warning, and at most the 24 bytes of scratch of plain llc.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-num-vgpr"="12" {
  %first = load volatile <2 x i32>, ptr addrspace(1) %p
  %second = load volatile <2 x i32>, ptr addrspace(1) %p
  call void asm sideeffect "", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7},~{v8},~{v9},~{v10},~{v11}"()
  store volatile <2 x i32> %first, ptr addrspace(1) %p
  store volatile <2 x i32> %second, ptr addrspace(1) %p
  %raw = load volatile half, ptr addrspace(1) %p
  %half = fadd half %raw, 1.0
  %short = load volatile i16, ptr addrspace(1) %p
  call void asm sideeffect "", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7},~{v8},~{v9},~{v10},~{v11}"()
  store volatile <2 x i32> %second, ptr addrspace(1) %p
  store volatile half %half, ptr addrspace(1) %p
  store volatile i16 %short, ptr addrspace(1) %p
  ret void
}
