; %texel is spilled in WQM, changed and spilled again in Exact mode, and reloaded in WQM. Helper lanes see only
; the first spill.
; Command:   llc-22 -load PLUGIN -mcpu=gfx1100 helper-lanes-lose-split-slot.ll
; Right:     the helper lanes of the second sample get %texel as coordinates. Plain llc has all at offset 0.

target triple = "amdgcn-amd-amdpal"

define amdgpu_ps <4 x float> @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, ptr addrspace(8) inreg %p, float %u, float %v) #0 {
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %wide = call <8 x i32> asm sideeffect "; wide $0", "=v,0"(<8 x i32> zeroinitializer)
  call void asm sideeffect "; clobber", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7},~{v8},~{v9},~{v10},~{v11},~{v12},~{v13},~{v14},~{v15}"()
  call void asm sideeffect "; use $0", "v"(<8 x i32> %wide)
  call void asm sideeffect "; clobber", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7},~{v8},~{v9},~{v10},~{v11},~{v12},~{v13},~{v14},~{v15}"()
  call void asm sideeffect "; use $0", "v"(<8 x i32> %wide)
  call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float 1.0, ptr addrspace(8) %p, i32 0, i32 0, i32 0)
  %alpha = call float asm sideeffect "; alpha $0", "=v"()
  %changed = insertelement <4 x float> %texel, float %alpha, i32 3
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %changed, ptr addrspace(8) %p, i32 16, i32 0, i32 0)
  call void asm sideeffect "; clobber", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7},~{v8},~{v9},~{v10},~{v11},~{v12},~{v13},~{v14},~{v15}"()
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %changed, ptr addrspace(8) %p, i32 32, i32 0, i32 0)
  call void asm sideeffect "; clobber", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7},~{v8},~{v9},~{v10},~{v11},~{v12},~{v13},~{v14},~{v15}"()
  %s = extractelement <4 x float> %changed, i32 0
  %t = extractelement <4 x float> %changed, i32 1
  %second = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %x = extractelement <4 x float> %second, i32 0
  %y = extractelement <4 x float> %second, i32 1
  %colour = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %x, float %y, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %colour, ptr addrspace(8) %p, i32 48, i32 0, i32 0)
  %a = call <3 x i32> asm sideeffect "; a $0", "=v"()
  %b = call <3 x i32> asm sideeffect "; b $0", "=v"()
  %c = call <3 x i32> asm sideeffect "; c $0", "=v"()
  call void asm sideeffect "; clobber", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7},~{v8},~{v9},~{v10},~{v11},~{v12},~{v13},~{v14},~{v15}"()
  call void asm sideeffect "; use $0 $1 $2", "v,v,v"(<3 x i32> %a, <3 x i32> %b, <3 x i32> %c)
  ret <4 x float> zeroinitializer
}

attributes #0 = { "amdgpu-num-vgpr"="16" }
