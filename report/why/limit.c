#include "report/why/limit.h"

enum {
    MOST_VGPRS_BESIDE_AGPRS = 256,
    AGPR_GRANULE = 4,
};

/* An attribute such as "1,256". What it does not give is left as it is. */
static void read_pair(ff_span_t value, uint32_t *first, uint32_t *second) {
    ff_shown_t shown = ff_span_show(value);
    char *end = shown.text;
    if (g_ascii_isdigit(*end))
        *first = (uint32_t)g_ascii_strtoull(end, &end, 10);
    if (second && *end == ',')
        *second = (uint32_t)g_ascii_strtoull(end + 1, NULL, 10);
}

static bool contains(ff_span_t text, const char *word) {
    return !ff_span_is_empty(text) && memmem(text.begin, ff_span_length(text), word, strlen(word));
}

ff_limit_terms_t ff_limit_terms(const ff_module_t *module, const char *function, const char *gpu,
                                uint32_t wave_size) {
    ff_limit_terms_t terms = {.least_threads = 1, .launch_bound = FF_MAX_WORKGROUP_SIZE, .agprs = FF_NONE};
    ff_ir_facts_t facts;
    if (!module || !ff_module_facts(module, function, &facts) ||
        !ff_capacity_of(gpu, wave_size ? wave_size : facts.wave_size,
                        contains(ff_module_attribute(module, function, "target-features"), "+cumode"),
                        &terms.capacity))
        return (ff_limit_terms_t){0};
    if (facts.convention == FF_CONVENTION_SHADER && !ff_span_is_empty(facts.definition) &&
        !contains(ff_span_take_line(&facts.definition), "amdgpu_cs "))
        terms.launch_bound = terms.capacity.wave_size;
    terms.is_llvm19 = ff_module_llvm_version(module) == 19;
    if (facts.convention == FF_CONVENTION_SHADER)
        terms.language = FF_LANGUAGE_IR;
    else if (ff_module_attribute(module, function, "kernel_arg_addr_space").begin)
        terms.language = FF_LANGUAGE_OPENCL;
    terms.has_required_size = ff_module_attribute(module, function, "reqd_work_group_size").begin;
    terms.num_vgpr = facts.vgpr_count;
    read_pair(ff_module_attribute(module, function, "amdgpu-flat-work-group-size"), &terms.least_threads,
              &terms.launch_bound);
    read_pair(ff_module_attribute(module, function, "amdgpu-waves-per-eu"), &terms.least_waves,
              &terms.most_waves);
    read_pair(ff_module_attribute(module, function, "amdgpu-lds-size"), &terms.lds, NULL);
    read_pair(ff_module_attribute(module, function, "amdgpu-agpr-alloc"), &terms.agprs, NULL);
    if (ff_module_attribute(module, function, "amdgpu-no-agpr").begin)
        terms.agprs = 0;
    return terms;
}

/* The fewest registers at which no more than so many waves fit. */
static uint32_t fewest_registers(const ff_capacity_t *capacity, uint32_t waves) {
    uint32_t most = ff_vgprs_for_waves(capacity, waves);
    if (most == ff_vgprs_for_waves(capacity, capacity->max_waves))
        return 0;
    return 1 + MIN(most - capacity->vgpr_granule, ff_vgprs_for_waves(capacity, waves + 1));
}

/* LLVM 22 brings a request within the range that the waves allow. LLVM 19 ignores one that is outside. */
static void obey_num_vgpr(const ff_limit_terms_t *terms, uint32_t most_waves, ff_limit_t *limit) {
    uint64_t asked = (uint64_t)terms->num_vgpr * (terms->capacity.unified_agprs ? 2 : 1);
    uint32_t fewest = fewest_registers(&terms->capacity, most_waves);
    if (asked && MAX(asked, fewest) < limit->registers && (asked >= fewest || !terms->is_llvm19)) {
        limit->registers = (uint32_t)MAX(asked, fewest);
        uint32_t without_lds =
            ff_waves_with_lds(&terms->capacity, 0, terms->least_threads, terms->launch_bound);
        bool is_raised_for_lds =
            asked < fewest && most_waves < without_lds && most_waves != terms->most_waves;
        limit->cause = is_raised_for_lds ? FF_LIMIT_LDS : FF_LIMIT_NUM_VGPR;
    }
}

static uint32_t without_agprs(const ff_limit_terms_t *terms, uint32_t registers) {
    if (!terms->capacity.unified_agprs)
        return registers;
    uint32_t agprs = terms->agprs == FF_NONE
                         ? registers / 2
                         : (MIN(terms->agprs, registers) + AGPR_GRANULE - 1) / AGPR_GRANULE * AGPR_GRANULE;
    return MIN(registers - MIN(agprs, registers), MOST_VGPRS_BESIDE_AGPRS);
}

ff_limit_t ff_limit_find(const ff_limit_terms_t *terms) {
    const ff_capacity_t *capacity = &terms->capacity;
    if (!capacity->vgprs || !terms->launch_bound)
        return (ff_limit_t){.cause = FF_LIMIT_UNKNOWN};
    ff_limit_t limit = {.cause = FF_LIMIT_LAUNCH_BOUND};
    uint32_t least = ff_waves_for_workgroup(capacity, terms->launch_bound);
    uint32_t most = terms->is_llvm19
                        ? capacity->max_waves
                        : ff_waves_with_lds(capacity, terms->lds, terms->least_threads, terms->launch_bound);
    least = MIN(least, most);
    limit.ignores_waves = terms->least_waves > most;
    /* A request that cannot be met is ignored as a whole. */
    uint32_t most_asked = terms->most_waves ? terms->most_waves : capacity->max_waves;
    if (terms->least_waves >= least && terms->least_waves <= MIN(most, most_asked) &&
        most_asked <= capacity->max_waves) {
        if (ff_vgprs_for_waves(capacity, terms->least_waves) < ff_vgprs_for_waves(capacity, least))
            limit.cause = FF_LIMIT_WAVES_PER_EU;
        least = terms->least_waves;
        most = MIN(most, most_asked);
    }
    limit.registers = ff_vgprs_for_waves(capacity, least);
    if (limit.registers == capacity->vgprs_per_wave)
        limit.cause = FF_LIMIT_GPU;
    obey_num_vgpr(terms, most, &limit);
    limit.vgprs = without_agprs(terms, limit.registers);
    limit.waves = MIN(most, ff_waves_with_vgprs(capacity, limit.registers));
    return limit;
}

uint32_t ff_limit_better_bound(const ff_limit_terms_t *terms, uint64_t wanted) {
    uint32_t best = 0;
    uint32_t registers = ff_limit_find(terms).registers;
    ff_limit_terms_t trial = *terms;
    trial.least_threads = 1;
    for (uint32_t bound = FF_MAX_WORKGROUP_SIZE;
         registers && registers < wanted && bound >= terms->capacity.wave_size; bound /= 2) {
        trial.launch_bound = bound;
        if (bound < terms->launch_bound && ff_limit_find(&trial).registers > registers) {
            registers = ff_limit_find(&trial).registers;
            best = bound;
        }
    }
    return best;
}
