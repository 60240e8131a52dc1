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

bool ff_metadata_read(ff_span_t note, ff_stated_fn stated, void *context, GError **error) {
    g_auto(msgpack_unpacked) document = {0};
    size_t used = 0;
    if (msgpack_unpack_next(&document, (const char *)note.data, note.size, &used) != MSGPACK_UNPACK_SUCCESS)
        return FF_FAIL(error, FF_ERROR_INPUT, "its metadata is not valid MessagePack");
    return read_hsa(&document.data, stated, context, error);
}
