#include "worker/frame/amdgpu/gpu.h"

#include <glib.h>
#include <string.h>

#define UNSIGNED_BITS(bits) ((1 << (bits)) - 1)
#define SIGNED_BITS(bits) UNSIGNED_BITS((bits)-1)

static const struct {
    const char *code_names; /* each between spaces */
    ff_gpu_t gpu;
} generations[] = {
    {" tahiti pitcairn verde oland hainan ", {6, false, 1024, UNSIGNED_BITS(12), 0}},
    {" kaveri hawaii kabini mullins bonaire ", {7, false, 1024, UNSIGNED_BITS(12), 0}},
    {" carrizo iceland tonga fiji polaris10 polaris11 tongapro stoney ",
     {8, false, 1024, UNSIGNED_BITS(12), 0}},
    {"", {9, false, 1024, UNSIGNED_BITS(12), SIGNED_BITS(13)}},
    {"", {10, false, 1024, UNSIGNED_BITS(12), SIGNED_BITS(12)}},
    {"", {11, false, 256, UNSIGNED_BITS(12), SIGNED_BITS(13)}},
    {"", {12, false, 256, UNSIGNED_BITS(23), SIGNED_BITS(24)}},
};

/* The other gfx9 GPUs are CDNA. Listing these makes one that we do not know count as having AGPRs. */
static const char *const gfx9_without_agprs[] = {"gfx900", "gfx902", "gfx904",       "gfx906",
                                                 "gfx909", "gfx90c", "gfx9-generic", NULL};

/* The generation is followed by two digits of the model, or by a dash. */
static bool is_of_generation(const char *name, uint32_t generation) {
    char prefix[sizeof "gfx4294967295"];
    size_t length = (size_t)g_snprintf(prefix, sizeof prefix, "gfx%u", generation);
    return g_str_has_prefix(name, prefix) && (name[length] == '-' || strlen(name + length) == 2);
}

ff_gpu_t ff_gpu_describe(const char *name) {
    g_autofree char *code_name = g_strconcat(" ", name, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(generations); i++) {
        ff_gpu_t gpu = generations[i].gpu;
        if (is_of_generation(name, gpu.generation) || strstr(generations[i].code_names, code_name)) {
            gpu.has_agprs = gpu.generation == 9 && !g_strv_contains(gfx9_without_agprs, name);
            return gpu;
        }
    }
    return (ff_gpu_t){0};
}
