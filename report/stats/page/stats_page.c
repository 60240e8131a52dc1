#include "report/stats/page/html.h"
#include "report/stats/tables.h"
#include "report/stats/words.h"

#include <inttypes.h>

static void add_largest(GString *out, const char *title, const ff_distribution_t *distribution) {
    int64_t sizes[FF_PERCENTILES];
    ff_distribution_percentiles(distribution, sizes);
    ff_html_card(out, title, sizes[FF_PERCENTILES - 1], "", "bytes per lane; the median is %" PRId64,
                 sizes[0]);
}

static void add_kernel_cards(GString *out, const ff_totals_t *totals) {
    const int64_t *values = totals->values;
    const uint64_t *known = totals->known;
    g_string_append(out, "<div class='cards'>\n");
    if (known[FF_MEASURE_SCRATCH] > 0) {
        ff_html_card(out, "Kernels with scratch", (int64_t)totals->using_scratch, "", "of %s",
                     ff_counted(known[FF_MEASURE_SCRATCH], "kernel").text);
        add_largest(out, "Largest final scratch", &totals->distributions[FF_MEASURE_SCRATCH]);
        ff_html_card(out, "Total final scratch", values[FF_MEASURE_SCRATCH], "",
                     "bytes per lane, callees included");
    }
    if (known[FF_MEASURE_DYNAMIC_STACK] > 0) {
        int64_t count = values[FF_MEASURE_DYNAMIC_STACK];
        ff_html_card(out, "Dynamic stacks", count, count ? "bad" : "", "kernels that may need more");
    }
    if (known[FF_MEASURE_VGPRS] > 0)
        ff_html_card(out, "Most VGPRs", values[FF_MEASURE_VGPRS], "", "registers in one kernel");
    if (known[FF_MEASURE_OCCUPANCY] > 0)
        ff_html_card(out, "Least occupancy", values[FF_MEASURE_OCCUPANCY], "", "%s",
                     ff_unit_words(FF_MEASURE_OCCUPANCY));
    g_string_append(out, "</div>\n");
}

static void add_tuning_cards(GString *out, const ff_totals_t *totals) {
    int64_t plain = totals->values[FF_MEASURE_SCRATCH_PLAIN];
    int64_t tuned = totals->values[FF_MEASURE_SCRATCH];
    g_string_append(out, "<div class='cards'>\n");
    ff_html_card(out, "Reduction over LLVM", ff_reduction_over_llvm(totals->values),
                 tuned < plain   ? "good"
                 : tuned > plain ? "bad"
                                 : "",
                 "bytes per lane, by tuning (%s)", ff_percent_saved(plain, tuned).text);
    ff_html_card(out, "Total plain scratch", plain, "", "bytes per lane, from LLVM alone");
    ff_html_card(out, "Total tuned scratch", tuned, "", "bytes per lane");
    ff_html_card(out, "Tuned kernels", (int64_t)totals->tuned, "", "of %s; %" PRIu64 " reached 0",
                 ff_counted(totals->known[FF_MEASURE_SCRATCH], "kernel").text, totals->tuned_to_zero);
    g_string_append(out, "</div>\n");
}

static void add_frame_cards(GString *out, const ff_totals_t *totals) {
    g_string_append(out, "<div class='cards'>\n");
    ff_html_card(out, "Functions with a frame", (int64_t)totals->with_frame, "", "of %s",
                 ff_counted(totals->known[FF_MEASURE_FRAME_AFTER], "function").text);
    add_largest(out, "Largest frame", &totals->distributions[FF_MEASURE_FRAME_AFTER]);
    ff_html_card(out, "Total of frames", totals->values[FF_MEASURE_FRAME_AFTER], "", "bytes per lane");
    if (ff_knows_waves(totals))
        ff_html_card(out, "Total for a wave", totals->values[FF_MEASURE_WAVE_AFTER], "", "bytes per wave");
    ff_html_card(out, "Above the lower bound", totals->bytes_above_bound, "", "bytes per lane, in %s",
                 ff_counted(totals->above_bound, "function").text);
    g_string_append(out, "</div>\n");
}

static void add_frame_histograms(GString *out, const ff_stats_t *stats) {
    const ff_distribution_t *sizes = stats->latest.distributions;
    const ff_series_t frames[] = {{"before", "old", &sizes[FF_MEASURE_FRAME_BEFORE]},
                                  {"after", "new", &sizes[FF_MEASURE_FRAME_AFTER]}};
    g_string_append(out, "<div class='charts'>\n");
    ff_html_histogram(out, "Number of frames, by size", frames, G_N_ELEMENTS(frames));
    ff_html_histogram(out, "Number of frames, by what a stage removed from its input",
                      &(ff_series_t){"frames", "new", &stats->savings}, 1);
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

/* Returns the entries that it drew, as ff_html_table() takes them. */
static const ff_entry_t **add_pictures(GString *out, const ff_query_t *query, const ff_picture_t *pictures) {
    const ff_entry_t **drawn = NULL;
    FF_EACH (picture, pictures) {
        const ff_entry_t *entry = picture->entry;
        if (!is_wanted(query, pictures, entry))
            continue;
        if (!drawn)
            g_string_append(out, "<section><h2>Pictures of the largest frames</h2>\n");
        g_string_append_printf(out, "<div class='picture' id='picture-%u'>", FF_COUNT(drawn));
        ff_html_begin_picture(out, entry, ff_counted(entry->figures.frame_after, "byte").text, !drawn);
        g_string_append(out, "<div class='scroll'>");
        ff_html_picture(out, picture);
        g_string_append(out, "</div></details></div>\n");
        arrput(drawn, entry);
    }
    if (drawn)
        g_string_append(out, "</section>\n");
    return drawn;
}

static void add_frame_terms(GString *out) {
    g_string_append(out, "<div class='terms'><h2>Frames</h2>");
    ff_html_element(
        out, "p", "class='note'", "%s",
        "A frame is one function's own stack at a stage of compiling. No layout is smaller than its "
        "lower bound. " FF_BEFORE_IS_NOT_LLVM " " FF_HOW_TO_COMPARE);
    g_string_append(out, "</div>\n");
}

GString *ff_stats_page(const ff_stats_t *stats, const ff_picture_t *pictures) {
    const ff_totals_t *totals = &stats->latest;
    bool has_frames = ff_knows_frames(totals);
    g_autofree char *summary = has_frames ? g_strdup_printf("%s. Totals count each function once, %s.",
                                                            ff_counted(stats->modules, "module").text,
                                                            ff_scope(&stats->query, "latest").text)
                                          : g_strdup_printf("%s in %s. A kernel counts once for each GPU.",
                                                            ff_counted(totals->kernels, "kernel").text,
                                                            ff_counted(stats->modules, "module").text);
    g_autoptr(GString) drawings = g_string_new(NULL);
    const ff_entry_t **drawn = add_pictures(drawings, &stats->query, pictures);
    GString *out = ff_html_begin("stats", stats->label, summary);
    if (stats->query.has_gate)
        ff_html_verdict(out, ff_stats_within_budget(stats), ff_stats_outcome(stats).text);
    if (totals->kernels > 0) {
        add_kernel_cards(out, totals);
    } else if (has_frames) {
        add_frame_cards(out, totals);
        add_frame_terms(out);
    }
    ff_html_table(out, ff_stats_list(stats, FF_LIST_OVER_BUDGET), NULL, drawn);
    if (totals->tuned > 0)
        add_tuning_cards(out, totals);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_TUNED), "those that gained most", drawn);
    /* Without frames, the table of all kernels begins with the same rows. */
    if (has_frames)
        ff_html_table(out, ff_stats_list(stats, FF_LIST_SCRATCH), NULL, drawn);
    else
        ff_html_table(out, ff_stats_list(stats, FF_LIST_PAGE), "those with the most scratch", drawn);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_DYNAMIC), NULL, drawn);
    ff_html_table(out, ff_stats_kernels_by_gpu(stats), NULL, NULL);
    ff_html_histogram(out, "Number of kernels with scratch, by its final size",
                      &(ff_series_t){"kernels", "new", &totals->distributions[FF_MEASURE_SCRATCH]}, 1);
    if (has_frames && totals->kernels > 0) {
        add_frame_terms(out);
        add_frame_cards(out, totals);
    }
    if (has_frames)
        ff_html_table(out, ff_stats_list(stats, FF_LIST_PAGE), "those with the largest frames", drawn);
    g_string_append(out, drawings->str);
    add_frame_histograms(out, stats);
    ff_html_table(out, ff_stats_by_stage(stats), NULL, NULL);
    ff_html_table(out, ff_stats_frames_by_gpu(stats), NULL, NULL);
    ff_html_table(out, ff_stats_by_pass(stats), NULL, NULL);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_SAVINGS), NULL, drawn);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_ABOVE_BOUND), NULL, drawn);
    ff_html_table(out, ff_stats_list(stats, FF_LIST_FAILED), NULL, NULL);
    arrfree(drawn);
    return ff_html_end(out);
}
