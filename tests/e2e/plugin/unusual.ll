; Frames that need care: each function has arrays that are never in use together.
target triple = "amdgcn-amd-amdhsa"

declare void @use(ptr addrspace(5))
declare i32 @setjmp(ptr addrspace(5)) returns_twice

; The arrays lie above the arguments, and one makes llc realign the frame.
define void @realigned(ptr addrspace(5) byval([5 x i32]) %argument) {
  %a = alloca [100 x i32], align 128, addrspace(5)
  %b = alloca [200 x i32], align 4, addrspace(5)
  call void @llvm.lifetime.start(ptr addrspace(5) %a)
  call void @use(ptr addrspace(5) %a)
  call void @llvm.lifetime.end(ptr addrspace(5) %a)
  call void @llvm.lifetime.start(ptr addrspace(5) %b)
  call void @use(ptr addrspace(5) %b)
  call void @llvm.lifetime.end(ptr addrspace(5) %b)
  call void @use(ptr addrspace(5) %argument)
  ret void
}

define void @dynamic(i32 inreg %count) {
  %a = alloca [100 x i32], align 4, addrspace(5)
  %b = alloca [200 x i32], align 4, addrspace(5)
  %more = alloca i32, i32 %count, addrspace(5)
  call void @llvm.lifetime.start(ptr addrspace(5) %a)
  call void @use(ptr addrspace(5) %a)
  call void @llvm.lifetime.end(ptr addrspace(5) %a)
  call void @llvm.lifetime.start(ptr addrspace(5) %b)
  call void @use(ptr addrspace(5) %b)
  call void @llvm.lifetime.end(ptr addrspace(5) %b)
  call void @use(ptr addrspace(5) %more)
  ret void
}

; Only their types and names say that these accesses are apart, and they are not once the arrays share.
define amdgpu_kernel void @typed(i32 %i, i32 %j, ptr addrspace(1) %out) {
  %a = alloca [500 x i32], align 4, addrspace(5)
  %b = alloca [250 x float], align 4, addrspace(5)
  %c = alloca [250 x float], align 4, addrspace(5)
  call void @llvm.lifetime.start(ptr addrspace(5) %a)
  %a.i = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %a.j = getelementptr i32, ptr addrspace(5) %a, i32 %j
  store i32 1, ptr addrspace(5) %a.i, !tbaa !3
  %x = load i32, ptr addrspace(5) %a.j, !tbaa !3
  call void @llvm.lifetime.end(ptr addrspace(5) %a)
  call void @llvm.lifetime.start(ptr addrspace(5) %b)
  call void @llvm.lifetime.start(ptr addrspace(5) %c)
  store volatile float 3.0, ptr addrspace(5) %c
  %b.i = getelementptr float, ptr addrspace(5) %b, i32 %i
  %b.j = getelementptr float, ptr addrspace(5) %b, i32 %j
  store float 2.0, ptr addrspace(5) %b.j, !tbaa !4
  %y = load float, ptr addrspace(5) %b.i, !tbaa !4
  call void @llvm.lifetime.end(ptr addrspace(5) %c)
  call void @llvm.lifetime.end(ptr addrspace(5) %b)
  store volatile i32 %x, ptr addrspace(1) %out, !tbaa !3
  store volatile float %y, ptr addrspace(1) %out, !tbaa !4
  ret void
}

; These two share nothing.
define void @twice() {
  %a = alloca [100 x i32], align 4, addrspace(5)
  %b = alloca [200 x i32], align 4, addrspace(5)
  call void @llvm.lifetime.start(ptr addrspace(5) %a)
  call i32 @setjmp(ptr addrspace(5) %a)
  call void @llvm.lifetime.end(ptr addrspace(5) %a)
  call void @llvm.lifetime.start(ptr addrspace(5) %b)
  call void @use(ptr addrspace(5) %b)
  call void @llvm.lifetime.end(ptr addrspace(5) %b)
  ret void
}

define void @unoptimized() noinline optnone {
  %a = alloca [100 x i32], align 4, addrspace(5)
  %b = alloca [200 x i32], align 4, addrspace(5)
  call void @use(ptr addrspace(5) %a)
  call void @use(ptr addrspace(5) %b)
  ret void
}

!0 = !{!"types"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
