/* What differs between GPUs, as far as frames go. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    FF_BASE_ALIGNMENT = 4,    /* on gfx11, an SGPR and a VGPR must not carry out of the low two bits */
    FF_SHORTEST_REACH = 2047, /* of any GPU's immediate offsets */
};

typedef struct {
    uint32_t generation;      /* 9 for gfx90a, 10 for gfx1030; 0 if we do not know the GPU */
    bool has_agprs;           /* llc may then keep a spill slot in registers, and ignore offsets into it */
    uint32_t scratch_granule; /* a wave's scratch is a multiple of this many bytes */
    /* The largest immediate offsets. We make no negative ones, which is where the hardware's faults lie. */
    int64_t mubuf_reach;
    int64_t flat_scratch_reach; /* 0 if there is no flat scratch */
} ff_gpu_t;

/* `name` is as for llc's -mcpu: gfx1030, gfx10-3-generic, fiji. */
ff_gpu_t ff_gpu_describe(const char *name);

/* The scratch that a wave takes for `bytes` per lane. `granule` is not 0. */
static inline uint64_t ff_wave_scratch(uint64_t bytes, uint32_t wave_size, uint32_t granule) {
    return (bytes * wave_size + granule - 1) / granule * granule;
}
