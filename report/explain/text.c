#include "report/explain/names.h"

#include <inttypes.h>

enum {
    SHARERS_SHOWN = 4,
    WIDEST_TITLE = 48,
};

G_GNUC_PRINTF(2, 3) static void add_line(GStrvBuilder *lines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(lines, g_strchomp(line));
}

static void add_bound(GStrvBuilder *lines, const ff_explanation_t *explanation) {
    const ff_figures_t *figures = &explanation->result->figures;
    if (figures->frame_after <= figures->frame_bound) {
        add_line(lines, "  bound     %" PRIu64 ": no layout of these lives is smaller", figures->frame_bound);
        return;
    }
    add_line(lines, "  bound     %" PRIu64 ": another layout could save at most %" PRIu64,
             figures->frame_bound, figures->frame_after - figures->frame_bound);
}

static void add_cost(GStrvBuilder *lines, const ff_explanation_t *explanation) {
    const ff_figures_t *figures = &explanation->result->figures;
    uint64_t before = 0;
    uint64_t after = 0;
    if (!ff_bytes_per_wave(explanation, figures->frame_before, &before) ||
        !ff_bytes_per_wave(explanation, figures->frame_after, &after)) {
        add_line(lines, "  per wave  not known for this GPU");
        return;
    }
    add_line(lines, "  per wave  %" PRIu64 " -> %" PRIu64 " bytes (%u lanes, in granules of %u bytes)",
             before, after, explanation->properties.wave_size, explanation->granule);
}

static char *remarks_on(const ff_explanation_t *explanation, const ff_piece_t *piece) {
    GString *text = g_string_new(NULL);
    uint32_t shown = MIN(piece->sharer_count, SHARERS_SHOWN);
    for (uint32_t i = 0; i < shown; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "shares with ",
                               ff_piece_label(&explanation->pieces[piece->sharers[i]]));
    if (piece->sharer_count > shown)
        g_string_append_printf(text, " and %u more", piece->sharer_count - shown);
    if (piece->note)
        g_string_append_printf(text, "%s%s%s", shown ? "; " : "", piece->always_live ? "left alone: " : "",
                               piece->note);
    return g_string_free(text, FALSE);
}

static void add_table(GStrvBuilder *lines, const ff_explanation_t *explanation) {
    int title_width = 0;
    int kind_width = 0;
    FF_EACH (piece, explanation->pieces) {
        g_autofree char *title = ff_piece_title(piece);
        title_width = MAX(title_width, (int)MIN(strlen(title), WIDEST_TITLE));
        kind_width = MAX(kind_width, (int)strlen(piece->kind));
    }
    add_line(lines, "%s", "");
    add_line(lines, "    %8s %8s  %-*s  object", "offset", "size", kind_width, "kind");
    FF_EACH (piece, explanation->pieces) {
        g_autofree char *title = ff_piece_title(piece);
        g_autofree char *remarks = remarks_on(explanation, piece);
        g_autofree char *offset =
            piece->is_placed ? g_strdup_printf("%" PRId64, piece->offset) : g_strdup("-");
        add_line(lines, "  %c %8s %8" PRId64 "  %-*s  %-*s  %s", piece->at_peak ? '*' : ' ', offset,
                 piece->size, kind_width, piece->kind, title_width, title, remarks);
    }
}

GStrv ff_explanation_lines(const ff_explanation_t *explanation) {
    const ff_figures_t *figures = &explanation->result->figures;
    const char *gpu = explanation->properties.gpu;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    add_line(lines, "%s [%s%s%s]", explanation->demangled, ff_stage_name(explanation->properties.stage),
             *gpu ? ", " : "", gpu);
    add_line(lines, "  frame     %" PRIu64 " -> %" PRIu64 " bytes per lane", figures->frame_before,
             figures->frame_after);
    if (explanation->pieces) {
        add_bound(lines, explanation);
        add_cost(lines, explanation);
        add_line(lines, "  peak      %u of %u live, marked *", FF_COUNT(explanation->peak),
                 FF_COUNT(explanation->pieces));
    }
    if (figures->lanes_before || figures->lanes_after)
        add_line(lines,
                 "  lanes     %" PRIu64 " -> %" PRIu64 " of VGPRs hold spilled SGPRs, outside the frame",
                 figures->lanes_before, figures->lanes_after);
    FF_EACH (note, explanation->notes)
        add_line(lines, "  note      %s", *note);
    if (explanation->pieces)
        add_table(lines, explanation);
    return g_strv_builder_end(lines);
}
