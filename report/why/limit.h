/* How many vector registers LLVM allows a function, and what sets that number. */
#pragma once

#include "mir/module.h"
#include "worker/frame/amdgpu/occupancy.h"

/* In which a function's limits are written. */
typedef enum {
    FF_LANGUAGE_HIP,
    FF_LANGUAGE_OPENCL,
    FF_LANGUAGE_IR, /* a shader's own language has no such attributes */
} ff_language_t;

/* What bears on the limit. A number is 0 if it is not given. */
typedef struct {
    ff_capacity_t capacity; /* zero if the GPU is unknown */
    bool is_llvm19;
    ff_language_t language;
    bool has_required_size; /* reqd_work_group_size */
    uint32_t least_threads;
    uint32_t launch_bound;
    uint32_t least_waves; /* this and the next are "amdgpu-waves-per-eu" */
    uint32_t most_waves;
    uint32_t num_vgpr;
    uint32_t lds;
    uint32_t agprs; /* set aside, where they come out of the limit; FF_NONE for half of it */
} ff_limit_terms_t;

typedef enum {
    FF_LIMIT_UNKNOWN,
    FF_LIMIT_LAUNCH_BOUND,
    FF_LIMIT_WAVES_PER_EU,
    FF_LIMIT_NUM_VGPR,
    FF_LIMIT_LDS, /* it allows so few waves that LLVM gives more than "amdgpu-num-vgpr" asks for */
    FF_LIMIT_GPU,
} ff_limit_cause_t;

typedef struct {
    ff_limit_cause_t cause;
    uint32_t registers; /* counted as a code object's .vgpr_count is */
    uint32_t vgprs;     /* those of them that are not AGPRs */
    uint32_t waves;     /* per SIMD, that fit with so many registers */
    bool ignores_waves; /* "amdgpu-waves-per-eu" asks for more than the LDS or the block's size allows */
} ff_limit_t;

/* From the attributes of a function. `wave_size` may be 0, for that of the attributes or the GPU. */
ff_limit_terms_t ff_limit_terms(const ff_module_t *module, const char *function, const char *gpu,
                                uint32_t wave_size);

ff_limit_t ff_limit_find(const ff_limit_terms_t *terms);

/* The largest launch bound that allows `wanted` registers, or else as many as any does. 0 if none allows more
 * than the present one. */
uint32_t ff_limit_better_bound(const ff_limit_terms_t *terms, uint64_t wanted);
