// Kernels for `why --try`. A test writes each row's attribute in place of LIMITS.
#include "prelude.h"

#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))

DEVICE __attribute__((always_inline)) void hold(volatile int *data) {
    int held[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        held[i] = data[THREAD];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        data[THREAD] = held[i];
}

CALLED void callee(int *data) {
    hold(data);
}

extern "C" KERNEL LIMITS void tried(int *data) {
    BODY(data);
}

#ifdef OTHER
extern "C" KERNEL __launch_bounds__(768) void other(int *data) {
    OTHER(data);
}
#endif
