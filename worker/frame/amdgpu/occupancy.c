#include "worker/frame/amdgpu/occupancy.h"

#include <glib.h>
#include <string.h>

enum {
    KIB = 1024,
    NARROW_WAVE = 32,
    WIDE_WAVE = 64,
    SIMDS_PER_CU = 4,
    BARRIERS_PER_CU = 16,
    FIRST_WITH_NARROW_WAVES = 10,
};

typedef enum {
    GCN,    /* waves of 64 only */
    CDNA,   /* likewise, with one file for VGPRs and AGPRs */
    RDNA,   /* either wave size; two CUs act as one, unless in CU mode */
    NARROW, /* waves of 32 only, and always one CU */
} family_t;

/* Registers are for the default wave size. */
// clang-format off
static const struct {
    const char *names; /* each between spaces */
    family_t family;
    uint32_t generation, max_waves, lds_kib, vgprs, vgprs_per_wave, vgpr_granule, vgpr_block;
} gpus[] = {
    {" gfx801 gfx802 gfx803 gfx805 gfx810 carrizo iceland tonga fiji polaris10 polaris11 tongapro stoney ",
     GCN, 8, 10, 64, 256, 256, 4, 4},
    {" gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic ", GCN, 9, 10, 64, 256, 256, 4, 4},
    {" gfx90a gfx940 gfx941 gfx942 gfx9-4-generic ", CDNA, 9, 8, 64, 512, 512, 8, 8},
    {" gfx950 ", CDNA, 9, 8, 160, 512, 512, 8, 8},
    {" gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic ", RDNA, 10, 20, 64, 1024, 256, 8, 8},
    {" gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic ",
     RDNA, 10, 16, 64, 1024, 256, 16, 8},
    {" gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx11-generic ", RDNA, 11, 16, 64, 1024, 256, 16, 8},
    {" gfx1100 gfx1101 gfx1151 ", RDNA, 11, 16, 64, 1536, 256, 24, 8},
    {" gfx1200 gfx1201 gfx12-generic ", RDNA, 12, 16, 64, 1536, 256, 24, 8},
    {" gfx1250 gfx1251 ", NARROW, 12, 16, 320, 1024, 1024, 16, 16},
};
// clang-format on

static uint64_t divide_up(uint64_t count, uint32_t unit) {
    return count / unit + (count % unit != 0);
}

bool ff_capacity_of(const char *gpu, uint32_t wave_size, bool cu_mode, ff_capacity_t *capacity) {
    g_autofree char *name = g_strdup_printf(" %.*s ", (int)strcspn(gpu, ":"), gpu);
    size_t i = 0;
    while (i < G_N_ELEMENTS(gpus) && !strstr(gpus[i].names, name))
        i++;
    if (i == G_N_ELEMENTS(gpus))
        return false;
    family_t family = gpus[i].family;
    uint32_t usual = family == GCN || family == CDNA ? WIDE_WAVE : NARROW_WAVE;
    uint32_t width = family == RDNA && wave_size == WIDE_WAVE ? 2 : 1; /* of a register, in usual ones */
    uint32_t cus = family == RDNA && !cu_mode ? 2 : 1;
    *capacity = (ff_capacity_t){
        .generation = gpus[i].generation,
        .wave_size = usual * width,
        .max_waves = gpus[i].max_waves,
        .simds = family == RDNA && cu_mode ? SIMDS_PER_CU / 2 : SIMDS_PER_CU,
        .barriers = BARRIERS_PER_CU * cus,
        .lds = gpus[i].lds_kib * KIB * cus,
        .vgprs = gpus[i].vgprs / width,
        .vgprs_per_wave = gpus[i].vgprs_per_wave,
        .vgpr_granule = gpus[i].vgpr_granule / width,
        .vgpr_block = gpus[i].vgpr_block / width,
        .unified_agprs = family == CDNA,
    };
    return !wave_size || wave_size == capacity->wave_size;
}

static uint32_t possible(const ff_capacity_t *capacity, uint64_t waves) {
    return (uint32_t)CLAMP(waves, 1, capacity->max_waves);
}

uint32_t ff_waves_with_vgprs(const ff_capacity_t *capacity, uint64_t vgprs) {
    uint64_t granules = divide_up(MAX(vgprs, 1), capacity->vgpr_granule);
    return possible(capacity, capacity->vgprs / capacity->vgpr_granule / granules);
}

uint32_t ff_waves_with_sgprs(const ff_capacity_t *capacity, uint64_t sgprs) {
    static const struct { uint32_t above, waves; } steps[] = {{100, 7}, {88, 8}, {80, 9}};
    for (size_t i = 0; capacity->generation < FIRST_WITH_NARROW_WAVES && i < G_N_ELEMENTS(steps); i++)
        if (sgprs > steps[i].above)
            return possible(capacity, steps[i].waves);
    return capacity->max_waves;
}

static uint32_t waves_in_workgroup(const ff_capacity_t *capacity, uint32_t size) {
    return (uint32_t)divide_up(CLAMP(size, 1, FF_MAX_WORKGROUP_SIZE), capacity->wave_size);
}

/* How many workgroups of so many waves run together. */
static uint32_t workgroups(const ff_capacity_t *capacity, uint64_t lds, uint32_t waves) {
    uint32_t count = capacity->max_waves * capacity->simds / waves;
    if (waves > 1)
        count = MIN(count, capacity->barriers);
    return (uint32_t)MIN(count, capacity->lds / MAX(lds, 1));
}

uint32_t ff_waves_with_lds(const ff_capacity_t *capacity, uint64_t lds, uint32_t least_size,
                           uint32_t most_size) {
    uint32_t large = waves_in_workgroup(capacity, most_size);
    uint32_t small = MIN(large, waves_in_workgroup(capacity, least_size));
    uint32_t small_groups = workgroups(capacity, lds, small);
    uint32_t waves = large * workgroups(capacity, lds, large);
    /* LLVM tries only the ends of the range. If the small end wins, it fills those groups as far as fits. */
    if (small * small_groups > waves)
        waves = small_groups * MIN(large, capacity->max_waves * capacity->simds / small_groups);
    return possible(capacity, divide_up(waves, capacity->simds));
}

uint32_t ff_vgprs_for_waves(const ff_capacity_t *capacity, uint32_t waves) {
    uint32_t granules = capacity->vgprs / possible(capacity, waves) / capacity->vgpr_granule;
    return MIN(granules * capacity->vgpr_granule, capacity->vgprs_per_wave);
}

uint32_t ff_waves_for_workgroup(const ff_capacity_t *capacity, uint32_t size) {
    return (uint32_t)divide_up(waves_in_workgroup(capacity, size), capacity->simds);
}
