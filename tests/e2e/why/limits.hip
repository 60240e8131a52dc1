// One body that needs COUNT registers, under each thing that can limit them.
#include "prelude.h"

template <int COUNT, bool CALLS = false> DEVICE __attribute__((always_inline)) void hold(volatile int *data) {
    int held[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        held[i] = data[THREAD];
    if (CALLS)
        ((void (*)())(long)data[0])();
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        data[THREAD] = held[i];
}

template <int COUNT> KERNEL BOUND void by_default(int *data) {
    hold<COUNT>(data);
}
template KERNEL void by_default<150>(int *);

#ifdef ALL
KERNEL __attribute__((amdgpu_flat_work_group_size(1, 256), amdgpu_waves_per_eu(8))) void by_waves(int *data) {
    hold<110>(data);
}

KERNEL __attribute__((amdgpu_flat_work_group_size(1, 256), amdgpu_num_vgpr(40))) void by_number(int *data) {
    hold<90>(data);
}

KERNEL __attribute__((amdgpu_flat_work_group_size(256, 256), amdgpu_num_vgpr(40), amdgpu_waves_per_eu(8))) void
by_lds(int *data) {
    __attribute__((shared)) volatile int tile[8192];
    tile[THREAD] = data[0];
    hold<200>(data);
    data[0] = tile[data[1]];
}

KERNEL __attribute__((amdgpu_flat_work_group_size(1, 64))) void by_gpu(int *data) {
    hold<530>(data);
}

KERNEL __attribute__((amdgpu_flat_work_group_size(1, 64))) void by_call(int *data) {
    hold<150, true>(data);
}
#endif
