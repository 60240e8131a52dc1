; Something for each stage: local objects with markers, a loop, a call, and values that must be spilled.
target triple = "amdgcn-amd-amdhsa"

define void @fill(ptr addrspace(5) %to, i32 %value) #0 {
  %odd = icmp sgt i32 %value, 7
  br i1 %odd, label %store, label %done
store:
  store volatile i32 %value, ptr addrspace(5) %to, !tbaa !0
  br label %done
done:
  ret void
}

define void @nothing() #0 {
  ret void
}

define amdgpu_kernel void @walk(ptr addrspace(1) %out, i32 %count, float %limit) #0 !dbg !6 {
entry:
  %first = alloca [8 x i32], align 4, addrspace(5)
  %second = alloca [4 x i32], align 16, addrspace(5)
  #dbg_declare(ptr addrspace(5) %first, !8, !DIExpression(), !10)
  call void @llvm.lifetime.start.p5(i64 32, ptr addrspace(5) %first)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr i32, ptr addrspace(5) %first, i32 %i
  call void @fill(ptr addrspace(5) %slot, i32 %i), !dbg !10
  %next = add nuw i32 %i, 1, !dbg !10
  %scaled = uitofp i32 %next to float
  %again = fcmp olt float %scaled, %limit
  br i1 %again, label %loop, label %exit
exit:
  %a = load i32, ptr addrspace(5) %first, !tbaa !0, !dbg !10
  call void @llvm.lifetime.end.p5(i64 32, ptr addrspace(5) %first)
  call void @llvm.lifetime.start.p5(i64 16, ptr addrspace(5) %second)
  store volatile i32 %a, ptr addrspace(5) %second, !dbg !10
  call void @llvm.lifetime.end.p5(i64 16, ptr addrspace(5) %second)
  %old = atomicrmw add ptr addrspace(1) %out, i32 %count syncscope("agent") monotonic
  ret void
}

define amdgpu_kernel void @spill() #1 {
  %s = call <4 x i32> asm sideeffect "; def $0", "=s"()
  %v = call <4 x i32> asm sideeffect "; def $0", "=v"()
  call void asm sideeffect "", "~{v[0:7]},~{s[0:15]},~{s[16:31]},~{vcc_lo}"()
  call void asm sideeffect "; use $0 $1", "s,v"(<4 x i32> %s, <4 x i32> %v)
  ret void
}

declare void @llvm.lifetime.start.p5(i64, ptr addrspace(5))
declare void @llvm.lifetime.end.p5(i64, ptr addrspace(5))

attributes #0 = { noinline nounwind "target-cpu"="gfx1030" }
attributes #1 = { nounwind "target-cpu"="gfx1030" "amdgpu-num-vgpr"="10" "amdgpu-num-sgpr"="32" }

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!5}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !4, emissionKind: FullDebug)
!4 = !DIFile(filename: "program.c", directory: ".")
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = distinct !DISubprogram(name: "walk", file: !4, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !3)
!7 = !DISubroutineType(types: !{})
!8 = !DILocalVariable(name: "first", scope: !6, file: !4, line: 2, type: !9)
!9 = !DIBasicType(name: "block", size: 256, encoding: DW_ATE_unsigned)
!10 = !DILocation(line: 2, column: 1, scope: !6)
