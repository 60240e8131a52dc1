#include "proto/function.h"

static const char *const stage_names[FF_LABEL_STAGE_COUNT] = {
    [FF_STAGE_LOCALS] = "locals",
    [FF_STAGE_COPIES] = "copies",
    [FF_STAGE_SGPR_SPILLS] = "sgpr-spills",
    [FF_STAGE_VGPR_SPILLS] = "vgpr-spills",
    [FF_STAGE_FINAL] = "final",
};

/* The arrays whose elements own nothing. */
// clang-format off
#define PLAIN_ARRAYS(DO) \
    DO(blocks) DO(successors) DO(live_ins) DO(instructions) DO(operands) DO(accesses) DO(vregs) DO(objects) \
    DO(masks) DO(mask_registers) DO(spill_vgprs) DO(wwm_registers)
// clang-format on

ff_function_t *ff_function_new(void) {
    return g_new0(ff_function_t, 1);
}

ff_function_t *ff_function_copy(const ff_function_t *function) {
    ff_function_t *copy = ff_function_new();
    copy->properties = function->properties;
    copy->symbol_count = function->symbol_count;
    FF_EACH (name, function->names)
        arrput(copy->names, g_strdup(*name));
#define COPY(array) FF_APPEND_ALL(copy->array, function->array);
    PLAIN_ARRAYS(COPY)
    return copy;
}

static bool bytes_equal(const void *a, size_t a_size, const void *b, size_t b_size) {
    return a_size == b_size && (a_size == 0 || memcmp(a, b, a_size) == 0);
}

bool ff_function_is_untouched(const ff_function_t *copy, const ff_function_t *original) {
#define SAME(array)                                                                                          \
    &&bytes_equal(copy->array, arrlenu(copy->array) * sizeof *copy->array, original->array,                  \
                  arrlenu(original->array) * sizeof *copy->array)
    return bytes_equal(&copy->properties, sizeof copy->properties, &original->properties,
                       sizeof copy->properties) &&
           copy->symbol_count == original->symbol_count &&
           arrlenu(copy->names) == arrlenu(original->names) PLAIN_ARRAYS(SAME);
}

void ff_function_destroy(ff_function_t *function) {
    if (!function)
        return;
    FF_EACH (name, function->names)
        g_free(*name);
    arrfree(function->names);
#define FREE(array) arrfree(function->array);
    PLAIN_ARRAYS(FREE)
    g_free(function);
}

uint32_t ff_function_intern(ff_function_t *function, const char *name) {
    uint32_t count = FF_COUNT(function->names);
    for (uint32_t index = 0; index < count; index++)
        if (g_str_equal(function->names[index], name))
            return index;
    arrput(function->names, g_strdup(name));
    return count;
}

ff_range_t ff_function_add_operands(ff_function_t *function, const ff_operand_t *operands, uint32_t count) {
    ff_range_t range = {FF_COUNT(function->operands), count};
    FF_APPEND(function->operands, operands, count);
    return range;
}

ff_range_t ff_function_add_accesses(ff_function_t *function, const ff_access_t *accesses, uint32_t count) {
    ff_range_t range = {FF_COUNT(function->accesses), count};
    FF_APPEND(function->accesses, accesses, count);
    return range;
}

bool ff_accesses_equal(const ff_access_t *a, const ff_access_t *b) {
    return a->offset == b->offset && a->pointer == b->pointer && a->size == b->size &&
           a->base_alignment == b->base_alignment && a->address_space == b->address_space &&
           a->flags == b->flags && a->pointer_kind == b->pointer_kind;
}

uint32_t ff_access_alignment(const ff_access_t *access) {
    uint64_t bits = access->base_alignment | (uint64_t)access->offset;
    return (uint32_t)(bits & -bits);
}

bool ff_instructions_equal(const ff_function_t *a_function, const ff_instruction_t *a,
                           const ff_function_t *b_function, const ff_instruction_t *b) {
    if (a->opcode != b->opcode || a->flags != b->flags || a->operands.count != b->operands.count ||
        a->accesses.count != b->accesses.count)
        return false;
    for (uint32_t i = 0; i < a->operands.count; i++)
        if (!ff_operands_equal(ff_operand_at(a_function, a, i), ff_operand_at(b_function, b, i)))
            return false;
    for (uint32_t i = 0; i < a->accesses.count; i++)
        if (!ff_accesses_equal(&a_function->accesses[a->accesses.first + i],
                               &b_function->accesses[b->accesses.first + i]))
            return false;
    return true;
}

uint32_t ff_vgpr_limit(uint32_t vgpr_count, uint32_t least_waves) {
    if (!least_waves)
        return vgpr_count;
    uint32_t share = MAX(256 / least_waves, 1);
    return vgpr_count ? MIN(vgpr_count, share) : share;
}

const char *ff_stage_name(ff_stage_t stage) {
    return stage_names[stage];
}

bool ff_stage_parse(const char *name, ff_stage_t *stage) {
    for (*stage = 0; *stage < FF_STAGE_COUNT; ++*stage)
        if (g_str_equal(stage_names[*stage], name))
            return true;
    return false;
}
