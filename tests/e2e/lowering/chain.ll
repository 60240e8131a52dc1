; Each function adds its first scalar to its vector argument, and jumps to %next with both scalars.
; The inline assembly takes all free SGPRs, and overwrites those in which they could lie.
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs_chain void @chain(ptr inreg %next, <2 x i32> inreg %x, i32 %y) {
  call void asm sideeffect ".irp n, 0,1,2,3,4,5,6,7,30,31,34,36,37,40,64,103\0As_mov_b32 s\\n, 0\0A.endr", "~{s[0:31]},~{s[34:35]},~{s[36:67]},~{s[68:99]},~{s[100:103]},~{s104},~{vcc}"()
  %first = extractelement <2 x i32> %x, i32 0
  %r = add i32 %first, %y
  call void (ptr, i32, <2 x i32>, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %next, i32 -1, <2 x i32> inreg %x, i32 %r, i32 0)
  unreachable
}

define amdgpu_cs_chain_preserve void @preserve(ptr inreg %next, <2 x i32> inreg %x, i32 %y) {
  call void asm sideeffect ".irp n, 0,1,2,3,4,5,6,7,30,31,34,36,37,40,64,103\0As_mov_b32 s\\n, 0\0A.endr", "~{s[0:31]},~{s[34:35]},~{s[36:67]},~{s[68:99]},~{s[100:103]},~{s104},~{vcc}"()
  %first = extractelement <2 x i32> %x, i32 0
  %r = add i32 %first, %y
  call void (ptr, i32, <2 x i32>, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %next, i32 -1, <2 x i32> inreg %x, i32 %r, i32 0)
  unreachable
}
