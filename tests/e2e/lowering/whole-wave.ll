; In the lanes that were active, each function gives %x + %s + 1.
; The inline assembly takes all free SGPRs, and overwrites those in which a value could lie.
target triple = "amdgcn-amd-amdpal"

; It is weak, so that its callers cannot know which registers it leaves alone.
define weak amdgpu_gfx i32 @increment(i32 %x) noinline {
  call void asm sideeffect "s_mov_b64 s[36:37], 0", "~{s[36:37]}"()
  %y = add i32 %x, 1
  ret i32 %y
}

define amdgpu_gfx_whole_wave i32 @spills(i1 %active, i32 %x, i32 inreg %s) {
  call void asm sideeffect ".irp n, 0,1,2,3,4,5,6,7,30,31,34,36,37,40,64,103\0As_mov_b32 s\\n, 0\0A.endr", "~{s[0:31]},~{s[34:35]},~{s[36:67]},~{s[68:99]},~{s[100:103]},~{s104},~{vcc}"()
  %sum = add i32 %x, %s
  %y = add i32 %sum, 1
  %r = select i1 %active, i32 %y, i32 0
  ret i32 %r
}

; Across the call, the caller's exec lies in a callee-saved SGPR.
define amdgpu_gfx_whole_wave i32 @calls(i1 %active, i32 %x, i32 inreg %s) {
  %y = call amdgpu_gfx i32 @increment(i32 %x)
  %sum = add i32 %y, %s
  %r = select i1 %active, i32 %sum, i32 0
  ret i32 %r
}

define amdgpu_gfx_whole_wave i32 @spills_and_calls(i1 %active, i32 %x, i32 inreg %s) {
  %y = call amdgpu_gfx i32 @increment(i32 %x)
  call void asm sideeffect ".irp n, 0,1,2,3,4,5,6,7,30,31,34,36,37,40,64,103\0As_mov_b32 s\\n, 0\0A.endr", "~{s[0:31]},~{s[34:35]},~{s[36:67]},~{s[68:99]},~{s[100:103]},~{s104},~{vcc}"()
  %r = add i32 %y, %s
  ret i32 %r
}

define amdgpu_gfx_whole_wave i32 @tail_calls(i1 %active, i32 %x, i32 inreg %s) {
  call void asm sideeffect "s_mov_b64 s[0:1], 0", "~{s[0:3]},~{s[34:35]},~{s[36:51]},~{s[52:59]},~{s[60:63]},~{vcc}"()
  %sum = add i32 %x, %s
  %r = tail call amdgpu_gfx i32 @increment(i32 %sum)
  ret i32 %r
}
