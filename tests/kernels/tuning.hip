// Kernels that spill in an ordinary build. It needs no HIP headers: build with -nogpuinc -nogpulib.
#include "launcher.inc"

#define UNROLL _Pragma("unroll")

__device__ inline float fold(const float *in, int n) { return n < 2 ? *in : fold(in, n - 1) / fold(in + 1, n - 2); }

// A bank of N leaky sums for each thread, fed from shared memory.
template <int N> __global__ void leaky_sums(float *out, const float *in, int steps) {
    __shared__ float gain[N], decay[N], mix[N];
    int lane = __builtin_amdgcn_workitem_id_x();
    float sums[N];
    UNROLL for (int i = 0; i < N; i++) sums[i] = out[i * N + lane];
    for (int step = 0; step < steps; step++) {
        const float *row = in + 4 * N * step + lane;
        __builtin_amdgcn_s_barrier();
        gain[lane] = row[0], decay[lane] = row[N], mix[lane] = row[2 * N];
        __builtin_amdgcn_s_barrier();
        float total = 0;
        UNROLL for (int i = 0; i < N; i++) {
            sums[i] = sums[i] * decay[i] + gain[i] * row[3 * N];
            total += sums[i] * mix[i];
        }
        out[N * (N + step) + lane] = total;
    }
    UNROLL for (int i = 0; i < N; i++) out[i * N + lane] = sums[i];
#ifdef RECURSIVE
    if (N == 128) *out = fold(in, steps);
#endif
}
template __global__ void leaky_sums<16>(float *, const float *, int);
template __global__ void leaky_sums<64>(float *, const float *, int);
template __global__ void leaky_sums<128>(float *, const float *, int);

// All of its scratch is a variable, which no option removes.
extern "C" __global__ void histogram(int *out, const int *in, int count) {
    int bins[200];
    for (int i = 0; i < count; i++) bins[in[i]] += 1;
    *out = bins[in[count]];
}
