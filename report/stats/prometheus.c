/* The text exposition format, version 0.0.4. Figures by stage have names of their own, so that no sum() over
 * a metric by GPU can count a function twice. */
#include "report/explain/names.h"
#include "report/stats/formats.h"
#include "report/stats/words.h"
#include "report/text/escape.h"

#include <inttypes.h>

typedef struct {
    GString *out;
    const ff_stats_t *stats;
    char name[64]; /* of the metric that is being written */
} writer_t;

typedef struct {
    const char *prefix;
    const char *key; /* the label that tells the groups apart; NULL for the totals of everything */
    const char *scope;
    const ff_totals_t *groups;
    uint32_t count;
} grouping_t;

#define EACH_GROUP(group, grouping)                                                                          \
    FF_EACH_IN (group, (grouping)->groups, ((ff_range_t){0, (grouping)->count}))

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

static void add_measure(writer_t *writer, const grouping_t *grouping, ff_measure_t measure) {
    const ff_measure_info_t *info = &ff_measures[measure];
    const char *unit = info->unit == FF_UNIT_BYTES && !g_str_has_suffix(info->name, "_bytes") ? "_bytes" : "";
    g_autofree char *name = g_strconcat(info->name, unit, NULL);
    begin_metric(writer, grouping->prefix, name, "The %s, %s.", ff_total_words(measure).text,
                 grouping->scope);
    EACH_GROUP (group, grouping)
        if (group->known[measure] > 0)
            add_sample(writer, group->values[measure], (const char *[]){grouping->key, group->name, NULL});
    if (!ff_measure_is(measure, FF_WITH_PERCENTILES))
        return;
    g_autofree char *of_percentiles = g_strconcat(info->name, "_percentile", unit, NULL);
    begin_metric(writer, grouping->prefix, of_percentiles, "Percentiles of %s, %s.", info->words,
                 grouping->scope);
    EACH_GROUP (group, grouping) {
        int64_t values[FF_PERCENTILES];
        ff_distribution_percentiles(&group->distributions[measure], values);
        for (size_t i = 0; i < FF_PERCENTILES && group->known[measure] > 0; i++)
            add_sample(
                writer, values[i],
                (const char *[]){"percentile", ff_percentiles[i].name, grouping->key, group->name, NULL});
    }
}

static void add_tuning(writer_t *writer, const grouping_t *grouping) {
    begin_metric(writer, grouping->prefix, "kernels_tuned", "Tuned kernels, %s.", grouping->scope);
    EACH_GROUP (group, grouping)
        add_sample(writer, (int64_t)group->tuned, (const char *[]){grouping->key, group->name, NULL});
    begin_metric(writer, grouping->prefix, "kernels_tuned_to_zero",
                 "Kernels that tuning left without scratch, %s.", grouping->scope);
    EACH_GROUP (group, grouping)
        add_sample(writer, (int64_t)group->tuned_to_zero, (const char *[]){grouping->key, group->name, NULL});
    begin_metric(writer, grouping->prefix, "reduction_over_llvm_bytes",
                 "Plain scratch less tuned scratch, %s.", grouping->scope);
    EACH_GROUP (group, grouping)
        add_sample(writer, ff_reduction_over_llvm(group->values),
                   (const char *[]){grouping->key, group->name, NULL});
}

static void add_grouping(writer_t *writer, const grouping_t *grouping) {
    begin_metric(writer, grouping->prefix, "functions", "Functions, %s.", grouping->scope);
    EACH_GROUP (group, grouping)
        add_sample(writer, (int64_t)group->functions, (const char *[]){grouping->key, group->name, NULL});
    begin_metric(writer, grouping->prefix, "functions_above_bound", "Frames above their bound, %s.",
                 grouping->scope);
    EACH_GROUP (group, grouping)
        add_sample(writer, (int64_t)group->above_bound, (const char *[]){grouping->key, group->name, NULL});
    FF_EACH_MEASURE (measure, 0)
        if (writer->stats->latest.known[measure] > 0)
            add_measure(writer, grouping, measure);
    if (writer->stats->latest.known[FF_MEASURE_SCRATCH] > 0)
        add_tuning(writer, grouping);
}

static void add_savings(writer_t *writer, const char *name, const char *what, size_t offset) {
    begin_metric(writer, "pass_saved_", name, "The %s that a pass saved at a stage.", what);
    FF_EACH (totals, writer->stats->passes) {
        const char *labels[] = {"pass", ff_pass_name(totals->pass), "stage", ff_stage_name(totals->stage),
                                NULL};
        add_sample(writer, G_STRUCT_MEMBER(int64_t, &totals->saved, offset), labels);
    }
}

static void add_list(writer_t *writer, ff_list_t list, ff_measure_t measure, const char *name,
                     const char *what) {
    begin_metric(writer, "largest_", name, "The largest %s.", what);
    FF_EACH (item, writer->stats->lists[list].items) {
        const ff_entry_t *entry = item->row.entry;
        g_autofree char *demangled = ff_demangle(entry->function);
        add_sample(writer, item->row.values[measure],
                   (const char *[]){"module", entry->module, "corpus", entry->corpus, "function",
                                    entry->function, "demangled", demangled, "gpu", entry->gpu,
                                    list == FF_LIST_TUNED ? "tuning" : NULL, item->row.tuning, NULL});
    }
}

static void add_single(writer_t *writer, const char *name, const char *help, uint64_t value) {
    begin_metric(writer, "", name, "%s", help);
    add_sample(writer, (int64_t)value, (const char *[]){NULL});
}

GString *ff_stats_prometheus(const ff_stats_t *stats) {
    writer_t writer = {.out = g_string_new(NULL), .stats = stats};
    add_single(&writer, "format_version", "The version of these metrics.", FF_REPORT_FORMAT);
    add_single(&writer, "failed_records", "Functions that failed, once for each stage.",
               stats->lists[FF_LIST_FAILED].count);
    if (stats->query.has_gate) {
        add_single(&writer, "functions_over_budget",
                   "Functions whose frame or final scratch is over the budget.",
                   stats->lists[FF_LIST_OVER_BUDGET].count);
    }
    add_grouping(&writer, &(grouping_t){"", NULL, "each function at its latest stage", &stats->latest, 1});
    add_grouping(&writer, &(grouping_t){"gpu_", "gpu", "by GPU, each function at its latest stage",
                                        stats->gpus, FF_COUNT(stats->gpus)});
    add_grouping(&writer, &(grouping_t){"stage_", "stage", "by stage; do not add stages up", stats->stages,
                                        FF_COUNT(stats->stages)});
    add_savings(&writer, "frame_bytes", "frame bytes", offsetof(ff_saving_t, frame));
    add_savings(&writer, "lanes", "SGPR spill lanes", offsetof(ff_saving_t, lanes));
    add_savings(&writer, "copies", "copies", offsetof(ff_saving_t, copies));
    add_list(&writer, FF_LIST_FRAMES, FF_MEASURE_FRAME_AFTER, "frame_bytes", "frames, at their latest stage");
    add_list(&writer, FF_LIST_SCRATCH, FF_MEASURE_SCRATCH, "scratch_bytes", "final scratch sizes");
    add_list(&writer, FF_LIST_TUNED, FF_MEASURE_SCRATCH_PLAIN, "reduction_from_bytes",
             "reductions over LLVM: plain scratch");
    add_list(&writer, FF_LIST_TUNED, FF_MEASURE_SCRATCH, "reduction_to_bytes",
             "reductions over LLVM: tuned scratch");
    return writer.out;
}
