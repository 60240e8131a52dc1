; A kernel that calls a recursive function. Its fixed scratch is 16 bytes, but its stack is dynamic.

target triple = "amdgcn-amd-amdhsa"

define internal i32 @depth(i32 %n) noinline {
entry:
  %last = icmp eq i32 %n, 0
  br i1 %last, label %done, label %deeper

deeper:
  %less = add i32 %n, -1
  %below = call i32 @depth(i32 %less)
  %mixed = mul i32 %below, %below
  br label %done

done:
  %r = phi i32 [ 3, %entry ], [ %mixed, %deeper ]
  ret i32 %r
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %r = call i32 @depth(i32 %n)
  store i32 %r, ptr addrspace(1) %out
  ret void
}
