#include "report/why/trials.h"

#include "report/why/words.h"

#include <inttypes.h>

enum {
    MOST_NOTES = 5,
    OPENCL_DEFAULT_BOUND = 256,
};

static void add(ff_limit_trial_t **trials, const ff_limit_terms_t *terms) {
    ff_limit_trial_t trial = {.launch_bound = terms->launch_bound, .least_waves = terms->least_waves};
    g_snprintf(trial.size_value, sizeof trial.size_value, "%u,%u", terms->least_threads, terms->launch_bound);
    if (terms->least_waves)
        g_snprintf(trial.waves_value, sizeof trial.waves_value, "%u", terms->least_waves);
    arrput(*trials, trial);
}

static uint32_t registers_of(const ff_limit_terms_t *terms) {
    return ff_limit_find(terms).registers;
}

/* LLVM ignores a request for fewer waves than a block needs. Below that, only a smaller bound lowers the
 * occupancy. */
ff_limit_trial_t *ff_limit_trials_plan(const ff_limit_terms_t *terms) {
    ff_limit_trial_t *trials = NULL;
    add(&trials, terms);
    uint32_t registers = registers_of(terms);
    if (!registers)
        return trials;
    ff_limit_terms_t plain = *terms;
    plain.least_waves = plain.most_waves = plain.num_vgpr = 0;
    ff_limit_terms_t asking = plain;
    for (asking.least_waves = terms->capacity.max_waves; asking.least_waves; asking.least_waves--) {
        if (registers_of(&asking) > registers && registers_of(&asking) < registers_of(&plain)) {
            registers = registers_of(&asking);
            add(&trials, &asking);
        }
    }
    if (registers_of(&plain) > registers)
        add(&trials, &plain);
    if (terms->has_required_size)
        return trials;
    /* A bound that allows no more registers may still help: indices are narrower, and each thread has more of
     * the LDS for variables. Of those bounds, the usual ones are tried. */
    uint32_t wave = terms->capacity.wave_size;
    for (uint32_t bound = (MIN(terms->launch_bound, FF_MAX_WORKGROUP_SIZE) - 1) / wave * wave;
         bound >= MAX(wave, terms->least_threads); bound -= wave) {
        registers = MAX(registers, registers_of(&plain));
        plain.launch_bound = bound;
        if (registers_of(&plain) > registers || (bound & (bound - 1)) == 0)
            add(&trials, &plain);
    }
    return trials;
}

void ff_limit_trial_measure(ff_limit_trial_t *trial, const ff_entry_t *entry) {
    trial->scratch = ff_why_figure(entry, FF_MEASURE_SCRATCH);
    trial->vgprs = ff_why_figure(entry, FF_MEASURE_VGPRS);
    trial->occupancy = ff_why_figure(entry, FF_MEASURE_OCCUPANCY);
}

static const char *size_attribute(ff_arena_t *arena, const ff_limit_terms_t *terms,
                                  const ff_limit_trial_t *trial) {
    if (terms->has_required_size || (terms->language == FF_LANGUAGE_OPENCL && terms->least_threads == 1 &&
                                     trial->launch_bound == OPENCL_DEFAULT_BOUND))
        return "";
    if (terms->language == FF_LANGUAGE_IR)
        return ff_why_format(arena, "\"amdgpu-flat-work-group-size\"=\"%s\"", trial->size_value);
    if (terms->language == FF_LANGUAGE_HIP && terms->least_threads == 1)
        return ff_why_format(arena, "__launch_bounds__(%u)", trial->launch_bound);
    return ff_why_format(arena, "__attribute__((amdgpu_flat_work_group_size(%u, %u)))", terms->least_threads,
                         trial->launch_bound);
}

const char *ff_limit_trial_attribute(ff_arena_t *arena, const ff_why_t *why, const ff_limit_trial_t *trial) {
    const ff_limit_terms_t *terms = &why->chain[0]->terms;
    if (trial == why->trials)
        return NULL;
    const char *size = size_attribute(arena, terms, trial);
    if (!trial->least_waves)
        return size;
    return ff_why_format(arena,
                         terms->language == FF_LANGUAGE_IR ? "%s%s\"amdgpu-waves-per-eu\"=\"%s\""
                                                           : "%s%s__attribute__((amdgpu_waves_per_eu(%s)))",
                         size, *size ? " " : "", trial->waves_value);
}

/* The first of them. */
static const ff_limit_trial_t *with_least_scratch(const ff_why_t *why) {
    const ff_limit_trial_t *best = why->trials;
    FF_EACH (trial, why->trials)
        best = trial->scratch < best->scratch ? trial : best;
    return best;
}

const char **ff_limit_trials_table(ff_arena_t *arena, const ff_why_t *why) {
    const char **lines = FF_NEW(arena, const char *, FF_COUNT(why->trials) + 2);
    const char **next = lines;
    const ff_limit_trial_t *best = with_least_scratch(why);
    *next++ = "  scratch  occupancy  VGPRs  attribute";
    FF_EACH (trial, why->trials) {
        const char *attribute = ff_limit_trial_attribute(arena, why, trial);
        if (!attribute || !*attribute)
            attribute = attribute ? "none" : "as it is now";
        *next++ = ff_why_format(arena, "%c %7" PRIu64 "  %9" PRIu64 "  %5" PRIu64 "  %s",
                                trial == best && best != why->trials ? '*' : ' ', trial->scratch,
                                trial->occupancy, trial->vgprs, attribute);
    }
    return lines;
}

static const char *verdict(ff_arena_t *arena, const ff_why_t *why) {
    const ff_limit_trial_t *best = with_least_scratch(why);
    if (!why->chain[0]->terms.capacity.vgprs)
        return "There is nothing to try, since framefold does not know this GPU's registers.";
    if (FF_COUNT(why->trials) == 1)
        return "There is nothing to try: no request for fewer waves allows more registers.";
    if (best == why->trials)
        return "No row has less scratch.";
    if (best->scratch)
        return "Every row has scratch. The one marked * is the first with the least.";
    return ff_why_format(arena, "The row marked * is the first with no scratch%s.",
                         ff_why_figure(why->entry, FF_MEASURE_DYNAMIC_STACK) ? " but its dynamic stack" : "");
}

static const char *what_is_replaced(const ff_limit_terms_t *terms) {
    if (terms->language == FF_LANGUAGE_IR)
        return "Give a row's attributes to the function in the IR, in place of any such attributes and "
               "\"amdgpu-num-vgpr\".";
    if (terms->has_required_size)
        return "Write a row's attribute in place of any amdgpu_waves_per_eu and amdgpu_num_vgpr.";
    return terms->language == FF_LANGUAGE_HIP
               ? "Write a row's attribute in place of any __launch_bounds__, amdgpu_flat_work_group_size, "
                 "amdgpu_waves_per_eu and amdgpu_num_vgpr."
               : "Write a row's attribute in place of any amdgpu_flat_work_group_size, amdgpu_waves_per_eu "
                 "and "
                 "amdgpu_num_vgpr.";
}

const char **ff_limit_trials_notes(ff_arena_t *arena, const ff_why_t *why) {
    const ff_limit_terms_t *terms = &why->chain[0]->terms;
    const char **notes = FF_NEW(arena, const char *, MOST_NOTES + 1);
    const char **next = notes;
    bool helps = with_least_scratch(why) != why->trials;
    *next++ = verdict(arena, why);
    if (helps)
        *next++ = what_is_replaced(terms);
    if (terms->has_required_size || (terms->launch_bound && terms->least_threads == terms->launch_bound))
        *next++ = "The kernel requires its block size, so no smaller launch bound was tried.";
    else if (arrlast(why->trials).launch_bound < terms->launch_bound)
        *next++ = "A smaller launch bound is right only if no launch has more threads in a block.";
    if (helps)
        *next++ = "Less scratch is not always faster, since fewer waves hide less latency. Time both.";
    /* The IR does not tell how much of its share of registers the optimiser gave to arrays, so to run it
     * again could promise too much. */
    if (FF_COUNT(why->trials) > 1)
        *next = "Only llc ran again. A build from source can differ if the kernel has small arrays, since "
                "the limit "
                "also decides which of them the optimiser keeps in registers.";
    return notes;
}
