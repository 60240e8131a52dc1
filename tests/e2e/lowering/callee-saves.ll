target triple = "amdgcn-amd-amdpal"

declare void @c_callee()
declare amdgpu_gfx void @gfx_callee()

define void @tail_call() {
  call void asm sideeffect "", "~{s35},~{s40}"()
  tail call void @c_callee()
  ret void
}

define void @c_calls_gfx() {
  call amdgpu_gfx void @gfx_callee()
  ret void
}

define amdgpu_gfx void @gfx_calls_c() {
  call void @c_callee()
  ret void
}

define amdgpu_gfx void @gfx_leaf(i32 inreg %argument) {
  call void asm sideeffect "", "s,~{s5},~{s36},~{s64}"(i32 %argument)
  ret void
}

define void @frame_registers() {
  call void asm sideeffect "", "~{s33},~{s34}"()
  ret void
}

define void @frame_registers_and_a_call() {
  call void asm sideeffect "", "~{s33},~{s34}"()
  call void @c_callee()
  ret void
}

define void @half_the_return_address() {
  call void asm sideeffect "", "~{s30}"()
  ret void
}

define void @several_vgprs() {
  call void asm sideeffect "", "~{s[36:67]},~{s[68:99]}"()
  ret void
}

define void @naked() naked {
  call void asm sideeffect "", "~{s36}"()
  unreachable
}
