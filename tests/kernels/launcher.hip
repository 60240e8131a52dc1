// Kernels that share what HIP lets kernels share. It needs no HIP headers: build with -nogpuinc -nogpulib.
#include "launcher.inc"

__device__ int counter = 5;
__constant__ int weights[4] = {1, 2, 3, 4};
__attribute__((managed)) int managed_total;
static __device__ int private_state;
static __device__ const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
__device__ int (*chosen)(int);

static __device__ __attribute__((noinline)) int mix(int x) { return x * FACTOR + primes[x & 7]; }
static __device__ int twice(int x) { return 2 * x; }

struct Shape {
    __device__ virtual int area() const { return 0; }
};
struct Square : Shape {
    int side;
    __device__ int area() const override { return side * side; }
};

extern "C" __global__ void counts(int *out, int i) { out[0] = mix(i) + counter++ + private_state++; }
extern "C" __global__ void weighs(int *out, int i) { out[0] = mix(weights[i & 3]) + private_state + managed_total; }
extern "C" __global__ void stages(int *out, int i) {
    __shared__ int tile[64];
    tile[i & 63] = out[1] + 1000;
    __builtin_amdgcn_s_barrier();
    asm volatile("s_nop 0");
    out[0] = tile[out[2] & 63] + "stages"[i % 6];
}
template <int N> __global__ void bins(int *out, int n) {
    int table[N];
    for (int i = 0; i < n; i++) table[out[i]] = i;
    out[0] = table[out[n]] + "bins"[n & 3];
}
template __global__ void bins<100>(int *, int);

extern "C" __global__ void chooses(int i) { chosen = i ? twice : mix; }
extern "C" __global__ void calls(int *out) { out[0] = chosen(out[1]); }
extern "C" __global__ void builds(Square *out) { __builtin_memcpy((void *)out, (const void *)__builtin_addressof(static_cast<const Square &>(Square())), sizeof(Square)); }
extern "C" __global__ void measures(int *out, const Shape *shape) { out[0] = shape->area(); }
