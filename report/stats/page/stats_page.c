#include "report/stats/page/html.h"
#include "report/stats/tables.h"
#include "report/stats/words.h"

#include <inttypes.h>

static void add_frame_cards(GString *out, const ff_totals_t *totals) {
    const int64_t *sums = totals->values;
    int64_t before = sums[FF_MEASURE_FRAME_BEFORE];
    int64_t after = sums[FF_MEASURE_FRAME_AFTER];
    int64_t sizes[FF_PERCENTILES];
    ff_distribution_percentiles(&totals->distributions[FF_MEASURE_FRAME_AFTER], sizes);
    ff_html_card(out, "Frame bytes per lane", after, "", "from %" PRId64 "; %s saved", before,
                 ff_percent_saved(before, after).text);
    if (ff_knows_waves(totals)) {
        ff_html_card(out, "Frame bytes per wave", sums[FF_MEASURE_WAVE_AFTER], "", "from %" PRId64,
                     sums[FF_MEASURE_WAVE_BEFORE]);
    }
    ff_html_card(out, "Largest frame", sizes[FF_PERCENTILES - 1], "", "%s %" PRId64 "; %s %" PRId64,
                 ff_percentiles[0].name, sizes[0], ff_percentiles[1].name, sizes[1]);
    ff_html_card(out, "Bytes above the bound", totals->bytes_above_bound, "", "in %s",
                 ff_counted(totals->above_bound, "function").text);
}

static void add_cards(GString *out, const ff_totals_t *totals) {
    g_string_append(out, "<div class='cards'>\n");
    ff_html_card(out, "Functions", (int64_t)totals->functions, "", "%" PRIu64 " with a frame",
                 totals->with_frame);
    if (totals->known[FF_MEASURE_SCRATCH] > 0) {
        ff_html_card(out, "Final scratch bytes", totals->values[FF_MEASURE_SCRATCH], "", "in %s",
                     ff_counted(totals->known[FF_MEASURE_SCRATCH], "kernel").text);
    }
    if (totals->known[FF_MEASURE_FRAME_AFTER] > 0)
        add_frame_cards(out, totals);
    g_string_append(out, "</div>\n");
}

static void add_histograms(GString *out, const ff_stats_t *stats) {
    const ff_distribution_t *sizes = stats->latest.distributions;
    const ff_series_t frames[] = {{"before", "old", &sizes[FF_MEASURE_FRAME_BEFORE]},
                                  {"after", "new", &sizes[FF_MEASURE_FRAME_AFTER]}};
    g_string_append(out, "<div class='charts'>\n");
    ff_html_histogram(out, "Functions with a frame, by its size", frames, G_N_ELEMENTS(frames));
    ff_html_histogram(out, stats->query.has_stage ? "Savings, by size" : "Savings at any stage, by size",
                      &(ff_series_t){"savings", "good", &stats->savings}, 1);
    ff_html_histogram(out, "Kernels with scratch, by its final size",
                      &(ff_series_t){"kernels", "new", &sizes[FF_MEASURE_SCRATCH]}, 1);
    g_string_append(out, "</div>\n");
}

/* At the other stages, frames are nearly all blocks that were laid out before. */
static bool lays_out_memory(ff_stage_t stage) {
    return stage == FF_STAGE_LOCALS || stage == FF_STAGE_VGPR_SPILLS;
}

static bool is_wanted(const ff_query_t *query, const ff_picture_t *pictures, const ff_entry_t *entry) {
    if (query->has_stage)
        return entry->stage == query->stage;
    const ff_picture_t *first = ff_picture_find(pictures, entry, entry->figures.frame_after);
    bool has_better = false;
    FF_EACH (picture, pictures)
        has_better |= lays_out_memory(picture->entry->stage);
    if (!has_better)
        return first->entry->stage == entry->stage;
    return entry->stage == FF_STAGE_LOCALS ||
           (lays_out_memory(entry->stage) && first->entry->stage != FF_STAGE_LOCALS);
}

static void add_pictures(GString *out, const ff_query_t *query, const ff_picture_t *pictures) {
    bool is_first = true;
    FF_EACH (picture, pictures) {
        const ff_entry_t *entry = picture->entry;
        if (!is_wanted(query, pictures, entry))
            continue;
        if (is_first)
            g_string_append(out, "<section><h2>The largest frames</h2>\n");
        ff_html_begin_picture(out, entry, ff_counted(entry->figures.frame_after, "byte").text, is_first);
        ff_html_picture(out, picture);
        g_string_append(out, "</details>\n");
        is_first = false;
    }
    if (!is_first)
        g_string_append(out, "</section>\n");
}

GString *ff_stats_page(const ff_stats_t *stats, const ff_picture_t *pictures) {
    g_autofree char *summary =
        g_strdup_printf("%s. Totals count each function once, %s.", ff_counted(stats->modules, "module").text,
                        ff_scope(&stats->query, "latest").text);
    GString *out = ff_html_begin("stats", stats->label, summary);
    if (stats->query.has_gate)
        ff_html_verdict(out, ff_stats_within_budget(stats), ff_stats_outcome(stats).text);
    add_cards(out, &stats->latest);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_OVER_BUDGET), NULL);
    add_histograms(out, stats);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_PAGE), "those with the largest frames");
    add_pictures(out, &stats->query, pictures);
    ff_html_table(out, ff_stats_by_stage(stats), NULL);
    ff_html_table(out, ff_stats_by_gpu(stats), NULL);
    ff_html_table(out, ff_stats_by_pass(stats), NULL);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_SAVINGS), NULL);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_ABOVE_BOUND), NULL);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_FAILED), NULL);
    return ff_html_end(out);
}
