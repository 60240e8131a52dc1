#include "tests/oracle/generator/generator.h"

#include "tests/oracle/generator/statements.h"

enum {
    MAX_DEPTH = 7,
};

static const struct gpu {
    const char *name;
    bool has_wave32;
    bool has_flat_scratch;
    bool has_agprs;
} gpus[] = {
    {"gfx803", false, false, false}, {"gfx900", false, false, false}, {"gfx908", false, false, true},
    {"gfx90a", false, false, true},  {"gfx942", false, true, true},   {"gfx1010", true, false, false},
    {"gfx1030", true, false, false}, {"gfx1100", true, true, false},  {"gfx1200", true, true, false},
    {"gfx1030", true, true, false},
};

static const struct {
    void (*generate)(gen_t *gen);
    uint32_t weights[FF_STAGE_COUNT]; /* in percent */
} statements[] = {
    {gen_scope, {25, 0, 0, 0}},
    {gen_local_access, {17, 1, 5, 5}},
    {gen_either_life, {2, 0, 0, 0}},
    {gen_stray_marker, {6, 0, 0, 0}},
    {gen_escape, {8, 0, 0, 0}},
    {gen_either_local, {3, 0, 0, 0}},
    {gen_carried_address, {4, 0, 0, 0}},
    {gen_compared_addresses, {4, 0, 0, 0}},
    {gen_narrower_exec, {0, 0, 0, 6}},
    {gen_spilled_value, {0, 0, 40, 34}},
    {gen_slot_access, {0, 0, 20, 20}},
    {gen_variable, {0, 16, 0, 0}},
    {gen_twin, {0, 11, 0, 0}},
    {gen_shared_constant, {0, 3, 0, 0}},
    {gen_assignment, {0, 15, 0, 0}},
    {gen_use, {0, 10, 0, 0}},
    {gen_merged_value, {0, 7, 0, 0}},
    {gen_carried_values, {0, 7, 0, 0}},
    {gen_register_debug_value, {0, 10, 0, 0}},
    {gen_call, {2, 2, 6, 6}},
    {gen_debug_value, {3, 0, 3, 3}},
    {gen_divergent_loop, {5, 3, 5, 5}},
    {gen_divergent_branch, {9, 6, 9, 9}},
    {gen_uniform_branch, {5, 4, 5, 5}},
    {gen_uniform_loop, {4, 2, 4, 4}},
    {gen_tangle, {3, 3, 3, 3}},
};

static void gen_statement(gen_t *gen) {
    uint32_t draw = below(gen, 100);
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        uint32_t weight = statements[i].weights[gen->properties->stage];
        if (draw < weight) {
            statements[i].generate(gen);
            return;
        }
        draw -= weight;
    }
}

void gen_body(gen_t *gen) {
    if (gen->depth == MAX_DEPTH)
        return;
    gen->depth++;
    for (uint32_t count = below(gen, 3) + (gen->depth < 3); count > 0 && gen->budget > 0; count--) {
        gen->budget--;
        gen_statement(gen);
    }
    gen->depth--;
}

static void choose_target(gen_t *gen) {
    static const ff_convention_t conventions[] = {FF_CONVENTION_C, FF_CONVENTION_C, FF_CONVENTION_GFX,
                                                  FF_CONVENTION_KERNEL, FF_CONVENTION_SHADER};
    ff_properties_t *properties = gen->properties;
    const struct gpu *gpu = &FF_PICK(&gen->random, gpus);
    g_strlcpy(properties->gpu, gpu->name, sizeof properties->gpu);
    gen->has_flat_scratch = gpu->has_flat_scratch;
    gen->has_agprs = gpu->has_agprs;
    gen->has_halves = g_str_has_prefix(gpu->name, "gfx11") || g_str_has_prefix(gpu->name, "gfx12");
    gen->aligns_tuples = gpu->has_agprs && !g_str_equal(gpu->name, "gfx908");
    properties->wave_size = gpu->has_wave32 && chance(gen, 75) ? 32 : 64;
    properties->stage = below(gen, FF_STAGE_COUNT);
    properties->llvm_version = chance(gen, 50) ? 19 : 22;
    properties->convention = FF_PICK(&gen->random, conventions);
    properties->scratch_resource = gpu->has_flat_scratch ? FF_NOREG : ff_sgprs(0, 4);
    properties->stack_pointer = ff_sgprs(32, 1);
    properties->frame_pointer = ff_sgprs(33, 1);
    properties->exec_copy = properties->wave_size == 32 ? ff_sgprs(101, 1) : ff_sgprs(100, 2);
}

static void choose_character(gen_t *gen) {
    static const uint32_t disorders[] = {0, 0, 5, 25};
    ff_properties_t *properties = gen->properties;
    gen->disorder = FF_PICK(&gen->random, disorders);
    gen->budget = 4 + below(gen, 28);
    properties->vgpr_limit = chance(gen, 25) ? 48 + 8 * below(gen, 27) : 0;
    gen->makes_calls = chance(gen, 60);
    gen->has_wide_spills = chance(gen, 25);
    gen->has_large_locals = is_ssa(gen) && chance(gen, 50);
    properties->flags = FF_FUNCTION_TRACKS_LIVENESS;
    if (properties->convention == FF_CONVENTION_KERNEL || properties->convention == FF_CONVENTION_SHADER)
        properties->flags |= FF_FUNCTION_ENTRY;
    else if (chance(gen, 2))
        properties->flags |= FF_FUNCTION_NAKED;
    if (chance(gen, 1))
        properties->flags |= FF_FUNCTION_RETURNS_TWICE;
    if (properties->stage == FF_STAGE_VGPR_SPILLS)
        properties->flags |= FF_FUNCTION_CALLEE_SAVES_DONE;
}

ff_function_t *ff_generate(uint64_t seed) {
    ff_function_t *function = ff_function_new();
    function->symbol_count = FF_SYMBOL_COUNT;
    gen_t gen = {
        .code = {.function = function},
        .random = {ff_mix(seed, 1)},
        .properties = &function->properties,
        .holder = FF_NONE,
    };
    choose_target(&gen);
    choose_character(&gen);
    emit_prologue(&gen);
    declare_locals(&gen);
    while (gen.budget > 0)
        gen_body(&gen);
    emit_epilogue(&gen);
    arrfree(gen.locals);
    arrfree(gen.slots);
    arrfree(gen.open_slots);
    arrfree(gen.held);
    arrfree(gen.variables);
    arrfree(gen.phis);
    builder_finish(&gen.code);
    if (function->properties.stage == FF_STAGE_COPIES)
        add_liveness_flags(&gen);
    return function;
}
