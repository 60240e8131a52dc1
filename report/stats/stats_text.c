#include "report/stats/formats.h"
#include "report/stats/tables.h"
#include "report/stats/words.h"

#include <inttypes.h>

static void add_step(GString *out, const char *title, const ff_totals_t *totals, ff_measure_t before,
                     ff_measure_t after) {
    ff_append_line(out, "  %-15s%" PRId64 " %s (%" PRId64 " before)", title, totals->values[after],
                   ff_unit_words(after), totals->values[before]);
}

static void add_frame_totals(GString *out, const ff_totals_t *totals) {
    add_step(out, "frames", totals, FF_MEASURE_FRAME_BEFORE, FF_MEASURE_FRAME_AFTER);
    uint64_t without_wave = totals->known[FF_MEASURE_FRAME_AFTER] - totals->known[FF_MEASURE_WAVE_AFTER];
    if (without_wave == 0) {
        add_step(out, "", totals, FF_MEASURE_WAVE_BEFORE, FF_MEASURE_WAVE_AFTER);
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

static void add_scratch(GString *out, const ff_totals_t *totals) {
    uint64_t known = totals->known[FF_MEASURE_SCRATCH];
    ff_append_line(out, "  %-15s%" PRIu64 " of %s", "with scratch", totals->using_scratch,
                   ff_counted(known, "kernel").text);
    g_string_append_printf(out, "  %-15s%" PRId64 " bytes per lane", "final scratch",
                           totals->values[FF_MEASURE_SCRATCH]);
    if (totals->known[FF_MEASURE_WAVE_SCRATCH] == known)
        g_string_append_printf(out, " and %" PRId64 " per wave", totals->values[FF_MEASURE_WAVE_SCRATCH]);
    ff_append_line(out, ", in %s", ff_counted(known, "kernel").text);
}

static void add_kernels(GString *out, const ff_stats_t *stats) {
    const ff_totals_t *totals = &stats->latest;
    g_string_append(out, "\nFinished kernels, callees included\n");
    if (totals->known[FF_MEASURE_SCRATCH] > 0)
        add_scratch(out, totals);
    FF_EACH_MEASURE (measure, FF_AT_FINAL | FF_SHOWN) {
        uint64_t known = totals->known[measure];
        if (known == 0 || measure == FF_MEASURE_SCRATCH)
            continue;
        g_string_append_printf(out, "  %s: %" PRId64, ff_total_words(measure).text, totals->values[measure]);
        if (known < totals->kernels)
            g_string_append_printf(out, ", known of %s", ff_counted(known, "kernel").text);
        g_string_append_c(out, '\n');
    }
    ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_SCRATCH));
    ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_DYNAMIC));
    ff_sheet_append_text(out, ff_stats_kernels_by_gpu(stats));
}

static void add_tuning(GString *out, const ff_stats_t *stats) {
    const ff_totals_t *totals = &stats->latest;
    int64_t plain = totals->values[FF_MEASURE_SCRATCH_PLAIN];
    int64_t tuned = totals->values[FF_MEASURE_SCRATCH];
    g_string_append(out, "\nTuning, against LLVM's plain compile\n");
    ff_append_line(out, "  %-15s%" PRIu64 " of %s; %" PRIu64 " reached 0", "tuned", totals->tuned,
                   ff_counted(totals->known[FF_MEASURE_SCRATCH], "kernel").text, totals->tuned_to_zero);
    ff_append_line(out, "  %-15s%" PRId64 " bytes per lane, in all kernels", "plain scratch", plain);
    ff_append_line(out, "  %-15s%" PRId64 " bytes per lane", "tuned scratch", tuned);
    ff_append_line(out, "  %-15s%" PRId64 " bytes per lane over LLVM (%s)", "reduction",
                   ff_reduction_over_llvm(totals->values), ff_percent_saved(plain, tuned).text);
    ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_TUNED));
}

GString *ff_stats_text(const ff_stats_t *stats) {
    const ff_totals_t *totals = &stats->latest;
    GString *out = g_string_new(NULL);
    bool has_frames = ff_knows_frames(totals);
    g_autofree char *frames = g_strdup_printf(", %" PRIu64 " with a frame", totals->with_frame);
    ff_append_line(out, "Label %s: %s in %s%s", stats->label,
                   ff_counted(totals->functions, has_frames || !totals->kernels ? "function" : "kernel").text,
                   ff_counted(stats->modules, "module").text, has_frames ? frames : "");
    if (totals->kernels > 0)
        add_kernels(out, stats);
    if (totals->tuned > 0)
        add_tuning(out, stats);
    if (has_frames) {
        g_string_append_printf(out, "\nFrames, each function %s\n", ff_scope(&stats->query, "latest").text);
        add_frame_totals(out, totals);
        g_string_append(out, "  " FF_BEFORE_IS_NOT_LLVM "\n  " FF_HOW_TO_COMPARE "\n");
    }
    ff_sheet_append_text(out, ff_stats_percentiles(stats));
    ff_sheet_append_text(out, ff_stats_by_stage(stats));
    ff_sheet_append_text(out, ff_stats_frames_by_gpu(stats));
    ff_sheet_append_text(out, ff_stats_by_pass(stats));
    ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_FRAMES));
    ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_SAVINGS));
    ff_sheet_append_text(out, ff_stats_list(stats, FF_LIST_ABOVE_BOUND));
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
