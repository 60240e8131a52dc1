#include "compiler/tuning/tuning.h"

#include "compiler/objects/scan.h"
#include "compiler/objects/tuning_record.h"
#include "compiler/tuning/search.h"
#include "compiler/tuning/trials.h"

#include <inttypes.h>

enum {
    MOST_LEADERS_TO_FINISH = 3,
};

static void add_kernel(const ff_built_kernel_t *kernel, void *kernels) {
    g_ptr_array_add(kernels, ff_entry_copy(&kernel->entry));
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(ff_entry_t *const *)a)->function, (*(ff_entry_t *const *)b)->function);
}

/* Entries, by name. An object that states no figures has none. */
static GPtrArray *kernels_of(GBytes *object) {
    GPtrArray *kernels = g_ptr_array_new_with_free_func(g_free);
    ff_scan_bytes("unit", g_bytes_get_data(object, NULL), g_bytes_get_size(object),
                  &(ff_scan_visitor_t){add_kernel, ff_scan_ignore, NULL, kernels});
    g_ptr_array_sort(kernels, by_name);
    return kernels;
}

static int64_t scratch_of(const GPtrArray *kernels) {
    int64_t sum = 0;
    for (guint i = 0; i < kernels->len; i++)
        sum += ff_entry_get(kernels->pdata[i], FF_MEASURE_SCRATCH);
    return sum;
}

static bool has_grown(const ff_entry_t *kernel, const ff_entry_t *plain, ff_measure_t measure) {
    return ff_entry_get(kernel, measure) > ff_entry_get(plain, measure);
}

/* The search saw only assembly. This is the object that would ship, beside the one that would without it. */
static bool is_better(GBytes *object, const GPtrArray *plain) {
    g_autoptr(GPtrArray) kernels = kernels_of(object);
    bool holds = kernels->len == plain->len && scratch_of(kernels) < scratch_of(plain);
    for (guint i = 0; holds && i < plain->len; i++) {
        const ff_entry_t *new = kernels->pdata[i];
        const ff_entry_t *old = plain->pdata[i];
        holds = g_str_equal(new->function, old->function) && !has_grown(new, old, FF_MEASURE_SCRATCH) &&
                !has_grown(new, old, FF_MEASURE_DYNAMIC_STACK) && !has_grown(new, old, FF_MEASURE_LDS) &&
                !has_grown(old, new, FF_MEASURE_OCCUPANCY) &&
                ff_code_is_acceptable(MAX(ff_entry_get(new, FF_MEASURE_CODE_BYTES), 0),
                                      MAX(ff_entry_get(old, FF_MEASURE_CODE_BYTES), 0));
    }
    return holds;
}

static char *records_for(const GPtrArray *plain, const char *options) {
    GString *assembly = g_string_new(".pushsection " FF_TUNING_SECTION ",\"\",@progbits\n");
    for (guint i = 0; i < plain->len; i++) {
        const ff_entry_t *kernel = plain->pdata[i];
        g_autofree char *record =
            g_strdup_printf(FF_TUNING_VERSION "\t%" PRId64 "\t%s\t%s",
                            ff_entry_get(kernel, FF_MEASURE_SCRATCH), options, kernel->function);
        g_autofree char *escaped = g_strescape(record, NULL);
        g_string_append_printf(assembly, ".asciz \"%s\"\n", escaped);
    }
    return g_string_free(g_string_append(assembly, ".popsection"), FALSE);
}

/* *object stays NULL if the trial loses. */
static bool finish(const ff_tuned_unit_t *unit, const GPtrArray *plain, GBytes *optimised,
                   const char *options, GBytes **object, GError **error) {
    g_autofree char *records = records_for(plain, options);
    g_auto(ff_trial_t) trial = ff_trial_to_finish(unit, optimised, options, records);
    if (!unit->run(&trial, 1, unit->context, error))
        return false;
    *object = g_steal_pointer(&trial.output);
    return true;
}

static GBytes *compile_pinned(const ff_tuned_unit_t *unit, const GPtrArray *plain, const char *options,
                              GError **error) {
    g_auto(ff_trial_t) trial = ff_trial_to_optimise(unit, options);
    GBytes *object = NULL;
    bool lacks_plugin = strstr(options, FF_TUNING_PLUGIN) && !unit->compiler->plugin;
    if (!lacks_plugin && (!unit->run(&trial, 1, unit->context, error) ||
                          (trial.output && !finish(unit, plain, trial.output, options, &object, error))))
        return NULL;
    if (!object)
        ff_log(unit->warn,
               "%s: the pinned options %s are not used: the compiler lacks one, or fails or warns with them",
               unit->name, options);
    return object ? object : g_bytes_ref(unit->plain);
}

static GBytes *compile_best(const ff_tuned_unit_t *unit, const GPtrArray *plain, GError **error) {
    g_auto(ff_leaders_t) leaders = NULL;
    if (!ff_search(unit, &leaders, error))
        return NULL;
    for (uint32_t i = 0; i < MIN(FF_COUNT(leaders), MOST_LEADERS_TO_FINISH); i++) {
        g_autofree char *options = ff_candidate_text(leaders[i].candidate);
        g_autoptr(GBytes) object = NULL;
        if (!finish(unit, plain, leaders[i].optimised, options, &object, error))
            return NULL;
        if (object && is_better(object, plain)) {
            ff_log(unit->log, "%s: scratch %" PRId64 " -> %" PRIu64 " with %s", unit->name, scratch_of(plain),
                   leaders[i].scratch, options);
            return g_steal_pointer(&object);
        }
        ff_log(unit->log, "%s: the object with %s is refused", unit->name, options);
    }
    return g_bytes_ref(unit->plain);
}

/* Whoever does not optimise wants to debug. */
static bool is_optimised(char **options) {
    const char *level = "-O0";
    for (char **word = options; *word; word++)
        level = g_str_has_prefix(*word, "-O") ? *word : level;
    return !g_str_equal(level, "-O0");
}

GBytes *ff_tune(const ff_tuned_unit_t *unit, GError **error) {
    g_autoptr(GPtrArray) plain = kernels_of(unit->plain);
    const ff_tuning_t *settings = unit->settings;
    const char *pinned = NULL;
    bool is_excluded = !is_optimised(unit->options);
    for (guint i = 0; i < plain->len; i++) {
        ff_tuning_rule_t rule =
            settings->rule_for(((ff_entry_t *)plain->pdata[i])->function, settings->context);
        is_excluded |= rule.is_excluded;
        if (pinned && rule.pinned && !g_str_equal(pinned, rule.pinned))
            ff_log(unit->warn, "%s: its kernels are compiled together, so all get the options %s", unit->name,
                   pinned);
        pinned = pinned ? pinned : rule.pinned;
    }
    if (is_excluded || (!pinned && scratch_of(plain) == 0))
        return g_bytes_ref(unit->plain);
    return pinned ? compile_pinned(unit, plain, pinned, error) : compile_best(unit, plain, error);
}
