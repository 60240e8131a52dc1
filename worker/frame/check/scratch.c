#include "worker/frame/check/scratch.h"

enum {
    NEGATIVE_WITH_SGPR = 1 << 0,
    NEGATIVE_UNALIGNED_WITH_VGPR = 1 << 1,
    CARRY_FROM_LOW_BITS = 1 << 2,
    SPILLS_TO_AGPRS = 1 << 3,
};

typedef struct {
    uint8_t generation;
    uint8_t buffer_bits; /* unsigned */
    uint8_t flat_bits;   /* signed; 0 if there is no flat scratch */
    uint8_t faults;
} target_t;

/* The first prefix that fits counts. */
static const struct {
    const char *prefix;
    target_t target;
} targets[] = {
    {"gfx6", {6, 12, 0, 0}},
    {"gfx7", {7, 12, 0, 0}},
    {"gfx8", {8, 12, 0, 0}},
    {"gfx908", {9, 12, 13, NEGATIVE_WITH_SGPR | SPILLS_TO_AGPRS}},
    {"gfx90a", {9, 12, 13, NEGATIVE_WITH_SGPR | SPILLS_TO_AGPRS}},
    {"gfx90", {9, 12, 13, NEGATIVE_WITH_SGPR}},
    {"gfx9-generic", {9, 12, 13, NEGATIVE_WITH_SGPR}},
    {"gfx9", {9, 12, 13, NEGATIVE_WITH_SGPR | SPILLS_TO_AGPRS}},
    {"gfx101", {10, 12, 12, NEGATIVE_UNALIGNED_WITH_VGPR}},
    {"gfx10-1", {10, 12, 12, NEGATIVE_UNALIGNED_WITH_VGPR}},
    {"gfx10", {10, 12, 12, 0}},
    {"gfx11", {11, 12, 13, CARRY_FROM_LOW_BITS}},
    {"gfx12", {12, 23, 24, 0}},
    {"",
     {0, 12, 12, NEGATIVE_WITH_SGPR | NEGATIVE_UNALIGNED_WITH_VGPR | CARRY_FROM_LOW_BITS | SPILLS_TO_AGPRS}},
};

/* Code names of gfx6 to gfx8, which differ in nothing that matters here. */
static const char *const code_names[] = {"bonaire",  "carrizo",   "fiji",      "hainan",  "hawaii",
                                         "iceland",  "kabini",    "kaveri",    "mullins", "oland",
                                         "pitcairn", "polaris10", "polaris11", "stoney",  "tahiti",
                                         "tonga",    "tongapro",  "verde",     NULL};

static target_t target_of(const char *gpu) {
    if (!g_str_has_prefix(gpu, "gfx") && g_strv_contains(code_names, gpu))
        return targets[0].target;
    size_t i = 0;
    while (!g_str_has_prefix(gpu, targets[i].prefix))
        i++;
    return targets[i].target;
}

uint32_t ff_check_generation(const char *gpu) {
    return target_of(gpu).generation;
}

bool ff_check_ignores_spill_offset(const char *gpu) {
    return target_of(gpu).faults & SPILLS_TO_AGPRS;
}

ff_check_scratch_form_t ff_check_scratch_form(const char *opcode) {
    ff_check_scratch_form_t none = {FF_SCRATCH_NONE, FF_NONE, FF_NONE};
    if ((!strstr(opcode, "_LOAD_") && !strstr(opcode, "_STORE_")) || strstr(opcode, "_LDS"))
        return none;
    if (g_str_has_prefix(opcode, "BUFFER_") && strstr(opcode, "_OFFEN"))
        return (ff_check_scratch_form_t){FF_SCRATCH_BUFFER, 1, 4};
    if (!g_str_has_prefix(opcode, "SCRATCH_") || g_str_has_suffix(opcode, "_ST") || strstr(opcode, "_ST_"))
        return none;
    if (strstr(opcode, "_SVS"))
        return (ff_check_scratch_form_t){FF_SCRATCH_BOTH, 2, 3};
    return (ff_check_scratch_form_t){strstr(opcode, "_SADDR") ? FF_SCRATCH_SCALAR : FF_SCRATCH_VECTOR, 1, 2};
}

static bool is_in_range(target_t target, ff_scratch_mode_t mode, int64_t immediate) {
    if (mode == FF_SCRATCH_BUFFER)
        return immediate >= 0 && immediate < (int64_t)1 << target.buffer_bits;
    int64_t half = ((int64_t)1 << target.flat_bits) / 2;
    return immediate >= -half && immediate < half;
}

const char *ff_check_immediate_fault(const char *gpu, ff_scratch_mode_t mode, int64_t old, int64_t new) {
    target_t target = target_of(gpu);
    if (!is_in_range(target, mode, new))
        return "is out of range";
    if ((target.faults & NEGATIVE_WITH_SGPR) && new < 0 && mode != FF_SCRATCH_VECTOR)
        return "is negative with an SGPR base";
    if ((target.faults & NEGATIVE_UNALIGNED_WITH_VGPR) && new < 0 && new % 4 && mode != FF_SCRATCH_SCALAR)
        return "is negative and unaligned with a VGPR base";
    if ((target.faults & CARRY_FROM_LOW_BITS) && mode == FF_SCRATCH_BOTH && (old ^ new) % 4)
        return "changes the low two bits of an SGPR that is added to a VGPR";
    return NULL;
}
