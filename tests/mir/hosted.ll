; `left` and `right` fit inside `large`. Each array's first element is given a number of its own.
target triple = "amdgcn-amd-amdhsa"

define void @k() #0 !dbg !3 {
  %large = alloca [25 x i32], align 4, addrspace(5)
  %left = alloca [10 x i32], align 4, addrspace(5)
  %right = alloca [15 x i32], align 4, addrspace(5)
    #dbg_declare(ptr addrspace(5) %large, !10, !DIExpression(), !6)
    #dbg_declare(ptr addrspace(5) %left, !11, !DIExpression(), !6)
    #dbg_declare(ptr addrspace(5) %right, !12, !DIExpression(), !6)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %large), !dbg !6
  store volatile i32 11, ptr addrspace(5) %large, !dbg !6
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %large), !dbg !6
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %left), !dbg !6
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %right), !dbg !6
  store volatile i32 22, ptr addrspace(5) %left, !dbg !6
  store volatile i32 33, ptr addrspace(5) %right, !dbg !6
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %left), !dbg !6
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %right), !dbg !6
  ret void, !dbg !6
}

attributes #0 = { "target-cpu"="gfx900" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "hosted.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocation(line: 2, scope: !3)
!10 = !DILocalVariable(name: "large", scope: !3, file: !1, line: 2, type: !5)
!11 = !DILocalVariable(name: "left", scope: !3, file: !1, line: 2, type: !5)
!12 = !DILocalVariable(name: "right", scope: !3, file: !1, line: 2, type: !5)
