// LLVM 22 holds own[0] to own[11] in one tuple. In the else arm, its register allocator splits off some of the
// tuple's registers, and spills that piece at full width to the tuple's slot. The next reload needs the others.
// The machine verifier accepts this, and the plugin does not repair it.
// Command:   clang-22 -O3 -target amdgcn-amd-amdhsa -nogpulib -mcpu=gfx1100 -mllvm -amdgpu-load-store-vectorizer=0
// Right:     out[67] is own[3], as it is without the option.
#ifndef LANE
#define LANE __builtin_amdgcn_workitem_id_x()
#endif
__attribute__((amdgpu_num_vgpr(16)))
kernel void k(global int *restrict to, global const int *restrict in, int i, int j) {
  global const uint *all = (global const uint *)in, *own = all + 256 * LANE;
  global uint *out = (global uint *)to + 256 * LANE;
  ulong x0 = (ulong)own[1] << 32 | own[0];
  uint4 x1 = {own[2], own[3], own[4], own[5]};
  uint x2 = {own[6]};
  uint2 x3 = {own[7], own[8]};
  uint2 x4 = {own[9], own[10]};
  uint c0 = own[11];
  uint c1 = own[12];
  uint c2 = all[13];
  uint c3 = all[14];
  _Pragma("nounroll")
  for (uint n0 = 0; n0 < 1 + (own[200] & 1) + (own[201] & 1); n0++) {
    if (x2 >> 9 < 0x180000) continue;
    {
      global const ushort *h = (global const ushort *)(own + ((x1.x & 31))) + 24;
      ushort a = (uint)h[0] * h[2], b = (uint)h[1] * h[3];
      ((global ushort *)out)[266] += a, ((global ushort *)out)[267] += b;
    }
    x0 += (ulong)((uint)(x0 >> 32) ^ (c0 >> 3)) * 0xca1ebac9u;
    x3.y -= out[6];
    if (i) {
      x2 += ((uint)x0 & 262144 ? x4.y : 0xca1ebac9u);
      x1.x += (all + (x1.x & 31))[2];
    }
    else {
      x0 += (ulong)((x3.y >> 11)) * 0xe6f57713u;
    }
    x3.y -= ((uint)x0 ^ (c3 + 0xe6f57713u));
    (out + (49))[0] ^= x3.y;
    (out + (49))[1] ^= x4.x;
    (out + (49))[2] = x1.x;
  }
  { uint t[40], y = (uint)x0, z = c1 * c2;
    for (int n = 0; n < 22; n++) {
      y += own[n + 7], z ^= y >> 1;
      y = (y << 3) + (z ^ c1), t[n] = (y ^ z) + n;
    }
  x2 -= t[x4.x >> 5 & 15] + t[20 + i];
  }
  out[64] = x0, out[65] = x0 >> 32, out[66] = x1.x, out[67] = x1.y, out[68] = x1.z, out[69] = x1.w, out[70] = x2, out[71] = x3.x, out[72] = x3.y, out[73] = x4.x, out[74] = x4.y;
}
