; Two SGPR spills to memory, one after the other.
; Right: no warning, and at most the 20 bytes of scratch of plain llc.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k() "amdgpu-num-sgpr"="18" {
  %a = call <4 x i32> asm sideeffect "; first $0", "=s"()
  call void asm sideeffect "", "~{s0},~{s1},~{s2},~{s3},~{s4},~{s5},~{s6},~{s7},~{s8},~{s9},~{s10},~{s11},~{s12},~{s13},~{s14},~{s15}"()
  call void asm sideeffect "; use $0", "s"(<4 x i32> %a)
  %b = call <4 x i32> asm sideeffect "; second $0", "=s"()
  call void asm sideeffect "", "~{s0},~{s1},~{s2},~{s3},~{s4},~{s5},~{s6},~{s7},~{s8},~{s9},~{s10},~{s11},~{s12},~{s13},~{s14},~{s15}"()
  call void asm sideeffect "; use $0", "s"(<4 x i32> %b)
  ret void
}
