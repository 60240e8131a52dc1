; Two arrays in scopes of their own, with a call between them that returns twice.
target triple = "amdgcn-amd-amdhsa"

declare i32 @mark() returns_twice

define void @f() #0 {
  %a = alloca [25 x i32], align 4, addrspace(5)
  %b = alloca [25 x i32], align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  store volatile i32 1, ptr addrspace(5) %a
  %again = call i32 @mark()
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %b)
  store volatile i32 %again, ptr addrspace(5) %b
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %b)
  ret void
}

attributes #0 = { "target-cpu"="gfx900" }
