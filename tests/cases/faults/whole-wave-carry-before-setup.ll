; The select puts the entry exec in vcc. On gfx803 the add that sets one of LLVM's base registers writes its carry
; there, so it must not come before SI_WHOLE_WAVE_FUNC_SETUP.
; Command:   llc-22 -load PLUGIN -mcpu=gfx803 -verify-machineinstrs whole-wave-carry-before-setup.ll
; Right:     the verifier accepts it, and exec is the same on return as on entry.

target triple = "amdgcn-amd-amdpal"

define amdgpu_gfx_whole_wave i32 @f(i1 %active, i32 %x) {
  %a = alloca [5000 x i8], align 64, addrspace(5)
  %b = alloca [5000 x i8], align 64, addrspace(5)
  %c = alloca [5000 x i8], align 64, addrspace(5)
  %a1 = getelementptr i8, ptr addrspace(5) %a, i32 4000
  store volatile i32 %x, ptr addrspace(5) %a1
  %a2 = getelementptr i8, ptr addrspace(5) %a, i32 4004
  store volatile i32 %x, ptr addrspace(5) %a2
  %b1 = getelementptr i8, ptr addrspace(5) %b, i32 4000
  store volatile i32 %x, ptr addrspace(5) %b1
  %b2 = getelementptr i8, ptr addrspace(5) %b, i32 4004
  store volatile i32 %x, ptr addrspace(5) %b2
  %c1 = getelementptr i8, ptr addrspace(5) %c, i32 4000
  store volatile i32 %x, ptr addrspace(5) %c1
  %c2 = getelementptr i8, ptr addrspace(5) %c, i32 4004
  store volatile i32 %x, ptr addrspace(5) %c2
  %r = select i1 %active, i32 %x, i32 5
  ret i32 %r
}
