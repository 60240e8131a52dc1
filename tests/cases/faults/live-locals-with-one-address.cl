// outer and inner are live together, so C gives them different addresses. Only their addresses are used.
// Command:   clang-22 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -fplugin=PLUGIN -S
//            live-locals-with-one-address.cl
// Right:     out[0] and out[1] are at least 256 apart.

kernel void k(global int *out)
{
    int outer[64];
    {
        int inner[64];
        out[0] = (int)(size_t)inner;
    }
    out[1] = (int)(size_t)outer;
}
