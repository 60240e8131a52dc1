// flags: -O3
// A generated kernel with arrays aligned to 256 bytes.
// Command:   execute --plugin PLUGIN --mcpu gfx1100 --file aligned-arrays-grow.cl
// Right:     at most the 2,048 bytes of scratch that plain clang needs.
#ifndef LANE
#define LANE __builtin_amdgcn_workitem_id_x()
#define SCALAR(x) (uint)__builtin_amdgcn_readfirstlane(x)
#define PIN(file, x) __asm volatile("" : "+" #file(x))
#endif
#define CALLED __attribute__((noinline)) static
struct box { uint v[20]; };
CALLED struct box turn(struct box b, uint n) { b.v[n & 15] += b.v[19] + n; return b; }
CALLED void fill(uint *p, uint n, uint x) { while (n--) p[n] = x += 0x9e3779b9; }
CALLED uint sum(uint *p, uint n) { uint x = 0; while (n--) x = x * 31 + p[n]; return x; }
kernel void k(global int *out, global const int *in, int i, int j) {
  global const uint *all = (global const uint *)in, *own = all + 256 * LANE;
  out += 64 * LANE;
  uint x0 = own[0], x1 = own[1], x2 = all[2], x3 = 3, late = 0;
  {
    uint a1[256];
    a1[128] = (x1 + own[1]);
    a1[129] = (x3 + own[18]);
    a1[128] = x3;
    uint *volatile p2 = &a1[128];
    x2 += a1[129];
    x2 = x2 * 33 + ((*p2));
    x3 += a1[128 + (x2 & 1)];
    x3 += a1[129];
  }
  {
    uint a3[64] __attribute__((aligned(256)));
    a3[16] = x1;
    a3[17] = (x2 ^ x1 >> 15);
    a3[63] = x1;
    a3[50] = 1679u;
    a3[51] = (x1 + own[45]);
    a3[52] = 146u;
    a3[53] = (x1 ^ x2 >> 6);
    uint a4[128] __attribute__((aligned(256)));
    a4[64] = 1824u;
    a4[65] = x3;
    a4[66] = 530u;
    a4[67] = x3;
    a4[0] = (x2 ^ x1 >> 6);
    a4[1] = x3;
    a4[9] = own[36];
    a4[10] = x3;
    a4[11] = x1;
    a4[12] = 1340u;
    uint a5[256];
    a5[0] = 1789u;
    a5[1] = own[56];
    a5[2] = own[12];
    a5[3] = 31u;
    x3 += a4[64 + j];
    x2 ^= a5[2 + j];
    x1 += a3[63];
    if (i) {
      x0 = x0 * 33 + (a5[1 + j]);
      uint *volatile p6 = &a5[2];
      x3 += a3[17];
      x0 ^= a4[12];
      x0 = x0 * 33 + ((*p6));
      x1 += a4[11 + i];
      x1 += a3[51 + (all[28] & 1)];
    }
    a3[(own[35] & 63)] = all[37];
    late ^= a3[16];
    late ^= a3[51];
    late ^= a3[53];
    x1 = x1 * 33 + (a4[64 + (x0 & 3)]);
    a5[(x3 & 255)] = (x1 ^ x2 >> 19);
    late ^= a5[3];
    late ^= a5[1];
    late ^= a5[2];
  }
  {
    uint a7[256];
    a7[1] = (x2 ^ x3 >> 2);
    a7[0] = (x1 ^ x0 >> 1);
    out[14] ^= x1;
    a7[(own[53] & 255)] = all[3];
    late ^= a7[0];
    late ^= a7[1];
  }
  out[0] = x0, out[1] = x1, out[2] = x2, out[3] = x3 + late;
}

