// up and down have one scope, but no path uses both, and their addresses do not escape.
// Command:   clang-22 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -fplugin=PLUGIN -S
//            arrays-in-opposite-arms.cl
// Right:     about 400 bytes of scratch.

kernel void k(global int *out, global const int *in, int rising, int n)
{
    int up[100], down[100];
    if (rising) {
        for (int i = 0; i < n; i++)
            up[i] = in[i] + i;
        out[0] = up[in[100]];
    } else {
        for (int i = 0; i < n; i++)
            down[99 - i] = in[i] - i;
        out[1] = down[in[101]];
    }
}
