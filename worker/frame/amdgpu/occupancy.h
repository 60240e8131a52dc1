/* How many waves a SIMD holds at once, and how many registers each may have, as LLVM 22 reckons it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    FF_MAX_WORKGROUP_SIZE = 1024 /* and so the launch bound of a HIP kernel that states none */
};

/* What a GPU has, for one wave size and mode. VGPRs are counted as a code object's .vgpr_count is. */
typedef struct {
    uint32_t generation; /* 9 for gfx90a */
    uint32_t wave_size;
    uint32_t max_waves;      /* per SIMD */
    uint32_t simds;          /* that share a workgroup and its LDS */
    uint32_t barriers;       /* of those SIMDs; a workgroup of several waves takes one */
    uint32_t lds;            /* bytes, of those SIMDs */
    uint32_t vgprs;          /* per SIMD */
    uint32_t vgprs_per_wave; /* the most that one wave can address */
    uint32_t vgpr_granule;   /* a wave gets a multiple of this */
    uint32_t vgpr_block;     /* the unit in which a kernel descriptor counts them */
    bool unified_agprs;      /* AGPRs come out of `vgprs`, and count as VGPRs. Otherwise the larger counts */
} ff_capacity_t;

/* `gpu` is a name such as gfx90a or gfx11-generic, or a whole target ID. A `wave_size` of 0 is the GPU's
 * default. `cu_mode` is clang's -mcumode. False if the GPU is unknown, or has no such wave size. */
bool ff_capacity_of(const char *gpu, uint32_t wave_size, bool cu_mode, ff_capacity_t *capacity);

/* The waves per SIMD that each resource allows: from 1 to max_waves. Occupancy is the least of the three. */
uint32_t ff_waves_with_vgprs(const ff_capacity_t *capacity, uint64_t vgprs);
uint32_t ff_waves_with_sgprs(const ff_capacity_t *capacity, uint64_t sgprs);
/* At the best workgroup size in a range. Sizes are clamped to 1 and FF_MAX_WORKGROUP_SIZE. */
uint32_t ff_waves_with_lds(const ff_capacity_t *capacity, uint64_t lds, uint32_t least_size,
                           uint32_t most_size);

/* The most VGPRs that allow so many waves. */
uint32_t ff_vgprs_for_waves(const ff_capacity_t *capacity, uint32_t waves);

/* The waves per SIMD that one workgroup needs in order to run at all. LLVM limits a kernel to
 * ff_vgprs_for_waves() of this for its launch bound, or of ff_waves_with_lds() if that is less. */
uint32_t ff_waves_for_workgroup(const ff_capacity_t *capacity, uint32_t size);
