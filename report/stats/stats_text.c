#include "report/stats/formats.h"
#include "report/stats/tables.h"
#include "report/stats/words.h"

#include <inttypes.h>

static void add_step(GString *out, const char *title, const ff_totals_t *totals, ff_measure_t before,
                     ff_measure_t after, const char *unit) {
    const int64_t *sums = totals->values;
    ff_append_line(out, "  %-15s%" PRId64 " -> %" PRId64 " %s (%s saved)", title, sums[before], sums[after],
                   unit, ff_percent_saved(sums[before], sums[after]).text);
}

static void add_frames(GString *out, const ff_totals_t *totals) {
    add_step(out, "frames", totals, FF_MEASURE_FRAME_BEFORE, FF_MEASURE_FRAME_AFTER, "bytes per lane");
    uint64_t without_wave = totals->known[FF_MEASURE_FRAME_AFTER] - totals->known[FF_MEASURE_WAVE_AFTER];
    if (without_wave == 0) {
        add_step(out, "", totals, FF_MEASURE_WAVE_BEFORE, FF_MEASURE_WAVE_AFTER, "bytes per wave");
    } else {
        ff_append_line(out, "  %-15s%" PRId64 " bytes per wave, without %s whose GPU or wave size is unknown",
                       "", MAX(totals->values[FF_MEASURE_WAVE_AFTER], 0),
                       ff_counted(without_wave, "function").text);
    }
    g_autofree char *excess =
        g_strdup_printf("%s above it, by %s in all", ff_counted(totals->above_bound, "frame").text,
                        ff_counted((uint64_t)totals->bytes_above_bound, "byte").text);
    ff_append_line(out, "  %-15s%" PRId64 " bytes per lane; %s", "bound",
                   totals->values[FF_MEASURE_FRAME_BOUND],
                   totals->above_bound ? excess : "no frame is above it");
}

static void add_totals(GString *out, const ff_totals_t *totals) {
    if (totals->known[FF_MEASURE_FRAME_AFTER] > 0)
        add_frames(out, totals);
    if (totals->known[FF_MEASURE_SCRATCH] > 0) {
        ff_append_line(out, "  %-15s%" PRId64 " bytes per lane and %" PRId64 " per wave, in %s",
                       "final scratch", totals->values[FF_MEASURE_SCRATCH],
                       MAX(totals->values[FF_MEASURE_WAVE_SCRATCH], 0),
                       ff_counted(totals->known[FF_MEASURE_SCRATCH], "kernel").text);
    }
    FF_EACH_MEASURE (measure, FF_AT_FINAL | FF_SHOWN) {
        if (totals->known[measure] > 0 && measure != FF_MEASURE_SCRATCH)
            ff_append_line(out, "  %s: %" PRId64 ", in %s", ff_total_words(measure).text,
                           totals->values[measure], ff_counted(totals->known[measure], "kernel").text);
    }
}

GString *ff_stats_text(const ff_stats_t *stats) {
    GString *out = g_string_new(NULL);
    ff_append_line(out, "Label %s: %s in %s, %" PRIu64 " with a frame", stats->label,
                   ff_counted(stats->latest.functions, "function").text,
                   ff_counted(stats->modules, "module").text, stats->latest.with_frame);
    g_string_append_printf(out, "\nTotals, each function %s\n", ff_scope(&stats->query, "latest").text);
    add_totals(out, &stats->latest);
    ff_sheet_append_text(out, ff_stats_percentiles(stats));
    ff_sheet_append_text(out, ff_stats_by_stage(stats));
    ff_sheet_append_text(out, ff_stats_by_gpu(stats));
    ff_sheet_append_text(out, ff_stats_by_pass(stats));
    for (ff_list_t list = 0; list < FF_LIST_FAILED; list++)
        ff_sheet_append_text(out, ff_stats_list(stats, list));
    /* A verdict names them itself. */
    if (!stats->query.has_gate)
        ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_FAILED));
    return out;
}

GString *ff_stats_verdict(const ff_stats_t *stats) {
    GString *out = g_string_new(NULL);
    if (!stats->query.has_gate)
        return out;
    ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_FAILED));
    ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_OVER_BUDGET));
    g_string_append_c(out, '\n');
    ff_append_line(out, "%s", ff_stats_outcome(stats).text);
    return out;
}
