/* The text exposition format, version 0.0.4. Figures by stage have names of their own, so that no sum() over
 * a metric by GPU can count a function twice. */
#include "report/explain/names.h"
#include "report/stats/formats.h"
#include "report/text/escape.h"

#include <inttypes.h>

enum {
    FORMAT_VERSION = 1,
};

typedef struct {
    GString *out;
    const ff_stats_t *stats;
    char name[64]; /* of the metric that is being written */
} writer_t;

/* A label of the samples, and the totals that each of its values stands for. */
typedef struct {
    const char *key; /* NULL for the totals of everything */
    const char *value;
    const ff_totals_t *totals;
} group_t;

typedef struct {
    const char *prefix;
    const char *scope;
    group_t *groups;
} grouping_t;

G_GNUC_PRINTF(4, 5)
static void begin_metric(writer_t *writer, const char *prefix, const char *name, const char *help, ...) {
    g_snprintf(writer->name, sizeof writer->name, "framefold_%s%s", prefix, name);
    g_string_append_printf(writer->out, "# HELP %s ", writer->name);
    va_list arguments;
    va_start(arguments, help);
    g_string_append_vprintf(writer->out, help, arguments);
    va_end(arguments);
    g_string_append_printf(writer->out, "\n# TYPE %s gauge\n", writer->name);
}

/* `labels` holds keys and values in turn, up to a key that is NULL. */
static void add_sample(const writer_t *writer, int64_t value, const char *const *labels) {
    GString *out = writer->out;
    g_string_append_printf(out, "%s{label=\"", writer->name);
    ff_append_prometheus(out, writer->stats->label);
    for (; *labels; labels += 2) {
        g_string_append_printf(out, "\",%s=\"", labels[0]);
        ff_append_prometheus(out, labels[1]);
    }
    g_string_append_printf(out, "\"} %" PRId64 "\n", value);
}

static void add_group_sample(const writer_t *writer, const group_t *group, int64_t value) {
    add_sample(writer, value, (const char *[]){group->key, group->value, NULL});
}

static void add_sums(writer_t *writer, const grouping_t *grouping) {
    begin_metric(writer, grouping->prefix, "functions", "Functions, %s.", grouping->scope);
    FF_EACH (group, grouping->groups)
        add_group_sample(writer, group, (int64_t)group->totals->functions);
    begin_metric(writer, grouping->prefix, "functions_above_bound", "Frames above their bound, %s.",
                 grouping->scope);
    FF_EACH (group, grouping->groups)
        add_group_sample(writer, group, (int64_t)group->totals->above_bound);
    for (ff_measure_t measure = 0; measure < FF_MEASURE_COUNT; measure++) {
        if (writer->stats->latest.known[measure] == 0)
            continue;
        begin_metric(writer, grouping->prefix, ff_measures[measure].metric, "The sum of %s, %s.",
                     ff_measures[measure].meaning, grouping->scope);
        FF_EACH (group, grouping->groups)
            if (group->totals->known[measure] > 0)
                add_group_sample(writer, group, group->totals->sums[measure]);
    }
}

static void add_percentiles(writer_t *writer, const grouping_t *grouping, ff_measure_t measure) {
    if (writer->stats->latest.known[measure] == 0)
        return;
    g_autofree char *name = g_strconcat(ff_measures[measure].name, "_percentile_bytes", NULL);
    begin_metric(writer, grouping->prefix, name, "Percentiles of %s, %s.", ff_measures[measure].meaning,
                 grouping->scope);
    FF_EACH (group, grouping->groups) {
        int64_t values[FF_PERCENTILES];
        ff_distribution_percentiles(&group->totals->distributions[measure], values);
        for (size_t i = 0; i < FF_PERCENTILES && group->totals->known[measure] > 0; i++) {
            add_sample(
                writer, values[i],
                (const char *[]){"percentile", ff_percentiles[i].name, group->key, group->value, NULL});
        }
    }
}

static void add_groupings(writer_t *writer) {
    const ff_stats_t *stats = writer->stats;
    grouping_t all = {"", "each function at its latest stage", NULL};
    grouping_t gpus = {"gpu_", "by GPU, each function at its latest stage", NULL};
    grouping_t stages = {"stage_", "by stage; do not add stages up", NULL};
    arrput(all.groups, ((group_t){.totals = &stats->latest}));
    for (guint i = 0; i < stats->gpus->len; i++) {
        const ff_gpu_totals_t *gpu = stats->gpus->pdata[i];
        arrput(gpus.groups, ((group_t){"gpu", gpu->name, &gpu->totals}));
    }
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++)
        if (stats->stages[stage].functions > 0)
            arrput(stages.groups, ((group_t){"stage", ff_stage_name(stage), &stats->stages[stage]}));
    grouping_t *groupings[] = {&all, &gpus, &stages};
    for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++) {
        add_sums(writer, groupings[i]);
        for (size_t j = 0; j < G_N_ELEMENTS(ff_spread_measures); j++)
            add_percentiles(writer, groupings[i], ff_spread_measures[j]);
        arrfree(groupings[i]->groups);
    }
}

static void add_savings(writer_t *writer, const char *name, const char *what, size_t offset) {
    begin_metric(writer, "pass_saved_", name, "The %s that a pass saved at a stage.", what);
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        for (ff_pass_t pass = 0; pass < FF_PASS_COUNT; pass++) {
            const ff_pass_totals_t *totals = &writer->stats->passes[stage][pass];
            const char *labels[] = {"pass", ff_pass_name(pass), "stage", ff_stage_name(stage), NULL};
            if (totals->functions > 0)
                add_sample(writer, G_STRUCT_MEMBER(int64_t, &totals->saved, offset), labels);
        }
    }
}

static void add_list(writer_t *writer, ff_list_t list, const char *name, const char *what) {
    begin_metric(writer, "largest_", name, "The largest %s.", what);
    FF_EACH (item, writer->stats->lists[list].items) {
        const ff_entry_t *entry = item->row.entry;
        g_autofree char *demangled = ff_demangle(entry->function);
        add_sample(writer, item->score,
                   (const char *[]){"module", entry->module, "corpus", entry->corpus, "function",
                                    entry->function, "demangled", demangled, "gpu", entry->gpu, NULL});
    }
}

static void add_single(writer_t *writer, const char *name, const char *help, uint64_t value) {
    begin_metric(writer, "", name, "%s", help);
    add_sample(writer, (int64_t)value, (const char *[]){NULL});
}

GString *ff_stats_prometheus(const ff_stats_t *stats) {
    writer_t writer = {.out = g_string_new(NULL), .stats = stats};
    add_single(&writer, "format_version", "The version of these metrics.", FORMAT_VERSION);
    add_single(&writer, "failed_records", "Functions that failed, once for each stage.",
               stats->lists[FF_LIST_FAILED].count);
    if (stats->query.has_gate) {
        add_single(&writer, "functions_over_budget",
                   "Functions whose frame or final scratch is over the budget.",
                   stats->lists[FF_LIST_OVER_BUDGET].count);
    }
    add_groupings(&writer);
    add_savings(&writer, "frame_bytes", "frame bytes", offsetof(ff_saving_t, frame));
    add_savings(&writer, "lanes", "SGPR spill lanes", offsetof(ff_saving_t, lanes));
    add_savings(&writer, "copies", "copies", offsetof(ff_saving_t, copies));
    add_list(&writer, FF_LIST_FRAMES, "frame_bytes", "frames, at their latest stage");
    add_list(&writer, FF_LIST_SCRATCH, "scratch_bytes", "final scratch sizes");
    return writer.out;
}
