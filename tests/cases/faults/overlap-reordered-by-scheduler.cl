// b and c fit inside big. On MUBUF GPUs LLVM takes accesses to two frame indices for disjoint, and reorders them.
// Command:   clang-22 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -fplugin=PLUGIN -S
//            overlap-reordered-by-scheduler.cl (also gfx90a and gfx1030)
// Right:     with in = {3, 42} and i = j = 0, out = {42, 14}.

kernel void k(global int *out, global const int *in, int i, int j)
{
    int r;
    {
        int big[256];
        big[128] = in[1];
        big[in[0] & 255] = 1000;
        r = big[128];
    }
    {
        int b[128], c[128];
        b[0] = 7;
        c[0] = 7;
        b[1] = 8;
        c[1] = 8;
        out[1] = b[i] + c[j];
    }
    out[0] = r;
}
