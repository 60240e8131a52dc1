#include "report/stats/page/html.h"
#include "report/stats/tables.h"
#include "report/stats/words.h"

#include <inttypes.h>

static void add_total(GString *out, const char *title, const ff_change_t *change) {
    int64_t old = change->total[FF_SIDE_A];
    int64_t new = change->total[FF_SIDE_B];
    const char *const tones[] = {"good", "", "bad"};
    if (change->functions > 0) {
        ff_html_card(out, title, new, tones[1 + FF_COMPARE(new, old)], "per lane, from %" PRId64 " (%s)", old,
                     ff_percent_change(old, new).text);
    }
}

static void add_count(GString *out, const char *title, const ff_ranking_t *ranking, const char *tone) {
    if (FF_COUNT(ranking->items) == 0) {
        ff_html_card(out, title, (int64_t)ranking->count, ranking->count ? tone : "", "%s", "");
        return;
    }
    ff_html_card(out, title, (int64_t)ranking->count, tone, "by up to %s per lane",
                 ff_counted((uint64_t)ranking->items->score, "byte").text);
}

static void add_cards(GString *out, const ff_diff_t *diff) {
    g_string_append(out, "<div class='cards'>\n");
    bool has_scratch = diff->latest.of[FF_MEASURE_SCRATCH].functions > 0;
    ff_measure_t size = has_scratch ? FF_MEASURE_SCRATCH : FF_MEASURE_FRAME_AFTER;
    add_total(out, has_scratch ? "Final scratch bytes" : "Frame bytes", &diff->latest.of[size]);
    add_count(out, has_scratch ? "Kernels with more scratch" : "Frames that grew", &diff->hurt[size], "bad");
    add_count(out, has_scratch ? "Kernels with less scratch" : "Frames that shrank", &diff->helped[size],
              "good");
    ff_html_card(out, "Functions in both", (int64_t)diff->latest.functions, "",
                 "%" PRIu64 " only in the old; %" PRIu64 " only in the new", diff->lists[FF_DIFF_WENT].count,
                 diff->lists[FF_DIFF_CAME].count);
    g_string_append(out, "</div>\n");
}

static void add_histograms(GString *out, const ff_diff_t *diff) {
    const ff_series_t changes[] = {{"shrank", "good", &diff->shrinkage}, {"grew", "bad", &diff->growth}};
    const ff_series_t frames[] = {{"old", "old", &diff->frames[FF_SIDE_A]},
                                  {"new", "new", &diff->frames[FF_SIDE_B]}};
    g_string_append(out, "<div class='charts'>\n");
    ff_html_histogram(out, "Number of frames, by the size of their change", changes, G_N_ELEMENTS(changes));
    ff_html_histogram(out, "Number of frames, by size", frames, G_N_ELEMENTS(frames));
    g_string_append(out, "</div>\n");
}

static void add_side(GString *out, const char *label, const ff_picture_t *picture) {
    ff_html_element(out, "h3", "", "%s", label);
    g_string_append(out, "<div class='scroll'>");
    if (picture)
        ff_html_picture(out, picture);
    else
        g_string_append(out, "<p class='note'>This frame is not among those that the label keeps.</p>");
    g_string_append(out, "</div>");
}

/* Of the frames that were hurt or helped most, those that either label keeps. Returns their entries. */
static const ff_entry_t **add_pictures(GString *out, const ff_diff_t *diff, const ff_picture_t *a,
                                       const ff_picture_t *b) {
    const ff_ranking_t *rankings[] = {&diff->hurt[FF_MEASURE_FRAME_AFTER],
                                      &diff->helped[FF_MEASURE_FRAME_AFTER]};
    const ff_entry_t **drawn = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(rankings); i++) {
        FF_EACH (item, rankings[i]->items) {
            uint64_t old = (uint64_t)item->old[FF_MEASURE_FRAME_AFTER];
            uint64_t new = (uint64_t)item->row.values[FF_MEASURE_FRAME_AFTER];
            const ff_entry_t *entry = item->row.entry;
            const ff_picture_t *pictures[] = {ff_picture_find(a, entry, old), ff_picture_find(b, entry, new)};
            if (!pictures[FF_SIDE_A] && !pictures[FF_SIDE_B])
                continue;
            if (!drawn)
                g_string_append(out, "<section><h2>Pictures of large frames that changed</h2>\n");
            g_autofree char *figures = g_strdup_printf("%" PRIu64 " -> %" PRIu64 " bytes", old, new);
            g_string_append_printf(out, "<div class='picture' id='picture-%u'>", FF_COUNT(drawn));
            ff_html_begin_picture(out, entry, figures, !drawn);
            for (ff_diff_side_t side = 0; side < FF_SIDES; side++)
                add_side(out, diff->labels[side], pictures[side]);
            g_string_append(out, "</details></div>\n");
            arrput(drawn, entry);
        }
    }
    if (drawn)
        g_string_append(out, "</section>\n");
    return drawn;
}

GString *ff_diff_page(const ff_diff_t *diff, const ff_picture_t *a, const ff_picture_t *b) {
    g_autofree char *title = g_strconcat(diff->labels[FF_SIDE_A], " \u2192 ", diff->labels[FF_SIDE_B], NULL);
    bool has_frames = diff->latest.of[FF_MEASURE_FRAME_AFTER].functions > 0;
    g_autofree char *summary = has_frames ? g_strdup_printf("Totals count each function once, %s.",
                                                            ff_scope(&diff->query, "latest shared").text)
                                          : g_strdup("Totals are of the kernels that both have.");
    g_autoptr(GString) drawings = g_string_new(NULL);
    const ff_entry_t **drawn = add_pictures(drawings, diff, a, b);
    GString *out = ff_html_begin("diff", title, summary);
    if (diff->query.has_gate)
        ff_html_verdict(out, ff_diff_passes_gate(diff), ff_diff_outcome(diff).text);
    add_cards(out, diff);
    ff_html_table(out, ff_diff_list(diff, FF_DIFF_GROWN), NULL, drawn);
    ff_html_table(out, ff_diff_list(diff, FF_DIFF_MISSING), NULL, NULL);
    ff_sheet_t *changed = ff_diff_list(diff, FF_DIFF_PAGE);
    if (!has_frames)
        ff_sheet_hide(changed, "stage");
    ff_html_table(out, changed, "those whose size changed most", drawn);
    for (ff_diff_list_t list = 0; list < FF_DIFF_GROWN; list++)
        ff_html_table(out, ff_diff_list(diff, list), NULL, NULL);
    add_histograms(out, diff);
    ff_html_table(out, ff_diff_totals(diff), NULL, NULL);
    ff_html_table(out, ff_diff_by_stage(diff), NULL, NULL);
    g_string_append(out, drawings->str);
    arrfree(drawn);
    return ff_html_end(out);
}
