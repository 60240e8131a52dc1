#include "compiler/objects/metadata.h"

#include <msgpack.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(msgpack_unpacked, msgpack_unpacked_destroy)

typedef const msgpack_object *value_t; /* NULL if absent */

typedef struct {
    const char *key;
    ff_measure_t measure;
    enum {
        OPTIONAL,
        REQUIRED,
        ZERO_IF_ABSENT
    } presence;
} figure_t;

static const figure_t hsa_figures[] = {
    {".private_segment_fixed_size", FF_MEASURE_SCRATCH, REQUIRED},
    {".group_segment_fixed_size", FF_MEASURE_LDS, REQUIRED},
    {".vgpr_count", FF_MEASURE_VGPRS, REQUIRED},
    {".sgpr_count", FF_MEASURE_SGPRS, REQUIRED},
    {".agpr_count", FF_MEASURE_AGPRS, ZERO_IF_ABSENT},
    {".uses_dynamic_stack", FF_MEASURE_DYNAMIC_STACK, ZERO_IF_ABSENT},
    {".vgpr_spill_count", FF_MEASURE_VGPR_SPILLS, OPTIONAL},
    {".sgpr_spill_count", FF_MEASURE_SGPR_SPILLS, OPTIONAL},
    {0},
};

static const figure_t pal_figures[] = {
    {".scratch_memory_size", FF_MEASURE_SCRATCH, ZERO_IF_ABSENT},
    {".lds_size", FF_MEASURE_LDS, OPTIONAL},
    {".vgpr_count", FF_MEASURE_VGPRS, OPTIONAL},
    {".sgpr_count", FF_MEASURE_SGPRS, OPTIONAL},
    {".agpr_count", FF_MEASURE_AGPRS, ZERO_IF_ABSENT},
    {0},
};

/* Before its version 3, PAL's metadata states some things only as the values of hardware registers. */
enum {
    COMPUTE_DISPATCH_INITIATOR = 0x2e00,
    COMPUTE_PGM_RSRC1 = 0x2e12,
    COMPUTE_PGM_RSRC2 = 0x2e13,
    SPI_PS_IN_CONTROL = 0xa1b6,
    VGT_SHADER_STAGES_EN = 0xa2d5,

    RSRC2_LDS_SHIFT = 15,
    RSRC2_LDS_MASK = 0x1ff,
    RSRC2_LDS_UNIT = 512,
};

typedef struct {
    const char *key;
    uint32_t wave32_register, wave32_bit;
} pal_stage_t;

static const pal_stage_t pal_stages[] = {
    {".ls", 0, 0},
    {".hs", VGT_SHADER_STAGES_EN, 1 << 21},
    {".es", 0, 0},
    {".gs", VGT_SHADER_STAGES_EN, 1 << 22},
    {".vs", VGT_SHADER_STAGES_EN, 1 << 23},
    {".ps", SPI_PS_IN_CONTROL, 1 << 15},
    {".cs", COMPUTE_DISPATCH_INITIATOR, 1 << 15},
};

static value_t member(value_t map, const char *key) {
    size_t length = strlen(key);
    for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_STR && pair->key.via.str.size == length &&
            memcmp(pair->key.via.str.ptr, key, length) == 0)
            return &pair->val;
    }
    return NULL;
}

static value_t element(value_t array, uint32_t index) {
    bool exists = array && array->type == MSGPACK_OBJECT_ARRAY && index < array->via.array.size;
    return exists ? &array->via.array.ptr[index] : NULL;
}

/* The caller frees it. NULL if it is no string, or an empty one. */
static char *text(value_t value) {
    bool exists = value && value->type == MSGPACK_OBJECT_STR && value->via.str.size && *value->via.str.ptr;
    return exists ? g_strndup(value->via.str.ptr, value->via.str.size) : NULL;
}

/* LLVM writes some flags as booleans and some as numbers. No field has more than 32 bits. */
static int64_t number(value_t value) {
    if (value && value->type == MSGPACK_OBJECT_BOOLEAN)
        return value->via.boolean;
    bool exists = value && value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 <= UINT32_MAX;
    return exists ? (int64_t)value->via.u64 : FF_UNKNOWN;
}

static uint32_t number_or_zero(value_t value) {
    return (uint32_t)MAX(number(value), 0);
}

static bool read_figures(value_t map, const figure_t *figures, ff_entry_t *entry, GError **error) {
    for (const figure_t *figure = figures; figure->key; figure++) {
        value_t value = member(map, figure->key);
        if ((value || figure->presence == REQUIRED) && number(value) == FF_UNKNOWN)
            return FF_FAIL(error, FF_ERROR_INPUT, "the metadata of %s has no valid %s", entry->function,
                           figure->key);
        if (value || figure->presence == ZERO_IF_ABSENT)
            ff_entry_set(entry, figure->measure, number_or_zero(value));
    }
    return true;
}

static bool read_hsa_kernel(value_t map, const char *gpu, ff_stated_fn stated, void *context,
                            GError **error) {
    g_autofree char *symbol = text(member(map, ".symbol"));
    if (!symbol)
        return FF_FAIL(error, FF_ERROR_INPUT, "a kernel's metadata has no .symbol");
    if (g_str_has_suffix(symbol, ".kd"))
        symbol[strlen(symbol) - strlen(".kd")] = '\0';
    ff_built_kernel_t kernel = {
        .entry = {.function = symbol,
                  .gpu = gpu,
                  .wave_size = number_or_zero(member(map, ".wavefront_size"))},
        .launch_bound = number_or_zero(member(map, ".max_flat_workgroup_size")),
        .size_is_required = member(map, ".reqd_workgroup_size") != NULL,
    };
    return read_figures(map, hsa_figures, &kernel.entry, error) && stated(&kernel, context, error);
}

static bool read_hsa(value_t root, ff_stated_fn stated, void *context, GError **error) {
    value_t kernels = member(root, "amdhsa.kernels");
    if (!kernels || kernels->type != MSGPACK_OBJECT_ARRAY)
        return FF_FAIL(error, FF_ERROR_INPUT, "its metadata has no list of kernels");
    g_autofree char *target = text(member(root, "amdhsa.target")); /* a triple, and then the target ID */
    const char *gpu = target ? strstr(target, "gfx") : NULL;
    for (uint32_t i = 0; element(kernels, i); i++)
        if (!read_hsa_kernel(element(kernels, i), gpu, stated, context, error))
            return false;
    return true;
}

static uint32_t register_value(value_t registers, uint32_t address) {
    for (uint32_t i = 0; i < registers->via.map.size; i++)
        if (number(&registers->via.map.ptr[i].key) == address)
            return number_or_zero(&registers->via.map.ptr[i].val);
    return 0;
}

static void read_pal_registers(value_t registers, const pal_stage_t *stage, ff_built_kernel_t *kernel) {
    ff_entry_t *entry = &kernel->entry;
    if (!entry->wave_size)
        entry->wave_size = register_value(registers, stage->wave32_register) & stage->wave32_bit ? 32 : 64;
    if (!g_str_equal(stage->key, ".cs"))
        return;
    kernel->cu_mode = !(register_value(registers, COMPUTE_PGM_RSRC1) & FF_RSRC1_WGP_MODE);
    uint64_t units = register_value(registers, COMPUTE_PGM_RSRC2) >> RSRC2_LDS_SHIFT & RSRC2_LDS_MASK;
    if (ff_entry_get(entry, FF_MEASURE_LDS) == FF_UNKNOWN)
        ff_entry_set(entry, FF_MEASURE_LDS, units * RSRC2_LDS_UNIT);
}

/* 0 unless it is a possible size. */
static uint32_t workgroup_size(value_t dimensions) {
    uint64_t size = 1;
    for (uint32_t i = 0; i < 3 && size <= UINT16_MAX; i++)
        size *= number_or_zero(element(dimensions, i));
    return size <= UINT16_MAX ? (uint32_t)size : 0;
}

static bool read_pal_stage(value_t pipeline, const pal_stage_t *stage, ff_stated_fn stated, void *context,
                           GError **error) {
    value_t map = member(member(pipeline, ".hardware_stages"), stage->key);
    if (!map)
        return true;
    g_autofree char *symbol = text(member(map, ".entry_point_symbol"));
    if (!symbol && !(symbol = text(member(map, ".entry_point"))))
        symbol = g_strdup_printf("_amdgpu_%s_main", stage->key + 1);
    uint32_t size = workgroup_size(member(map, ".threadgroup_dimensions"));
    ff_built_kernel_t kernel = {
        .entry = {.function = symbol, .wave_size = number_or_zero(member(map, ".wavefront_size"))},
        .launch_bound = size,
        .size_is_required = size > 0,
        .cu_mode = number(member(map, ".wgp_mode")) == 0,
    };
    if (!read_figures(map, pal_figures, &kernel.entry, error))
        return false;
    value_t registers = member(pipeline, ".registers");
    if (registers && registers->type == MSGPACK_OBJECT_MAP && registers->via.map.size)
        read_pal_registers(registers, stage, &kernel);
    return stated(&kernel, context, error);
}

static bool read_pal(value_t pipelines, ff_stated_fn stated, void *context, GError **error) {
    for (uint32_t i = 0; element(pipelines, i); i++)
        for (size_t stage = 0; stage < G_N_ELEMENTS(pal_stages); stage++)
            if (!read_pal_stage(element(pipelines, i), &pal_stages[stage], stated, context, error))
                return false;
    return true;
}

bool ff_metadata_read(ff_slice_t note, ff_stated_fn stated, void *context, GError **error) {
    g_auto(msgpack_unpacked) document = {0};
    size_t used = 0;
    if (msgpack_unpack_next(&document, (const char *)note.data, note.size, &used) != MSGPACK_UNPACK_SUCCESS)
        return FF_FAIL(error, FF_ERROR_INPUT, "its metadata is not valid MessagePack");
    value_t pipelines = member(&document.data, "amdpal.pipelines");
    return pipelines ? read_pal(pipelines, stated, context, error)
                     : read_hsa(&document.data, stated, context, error);
}
