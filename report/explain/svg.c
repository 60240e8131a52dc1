/* Lives from left to right, offsets from bottom to top, and beside them what is live at the peak.
 *
 * The horizontal axis has a column for each stretch of instructions in which no life begins or ends. On a
 * scale of instructions, most lives of a large function would be thinner than a pixel. Likewise half of the
 * height is shared equally among the bands between edges of objects, so that a small one shows beside a huge
 * one. */
#include "report/explain/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    WIDTH = 1280,
    MARGIN = 16,
    PLOT_LEFT = 72,
    PLOT_WIDTH = 880,
    PLOT_TOP = 92,
    LEAST_PLOT_HEIGHT = 240,
    MOST_PLOT_HEIGHT = 720,
    FOOT_HEIGHT = 64,
    LIST_LEFT = PLOT_LEFT + PLOT_WIDTH + 36,
    LINE_HEIGHT = 16,
    LETTER_WIDTH = 7, /* of a monospaced font of 11 pixels, rounded up */
    LABEL_HEIGHT = 11,
    TITLE_LETTERS = 130,
    SHADES = 3,
};

#define INK "#1f2933"
#define FAINT_INK "#616e7c"
#define PEAK_INK "#b42318"

static const char *const peak_shades[SHADES] = {"#f6ad6b", "#f9c794", "#f19550"};
static const char *const other_shades[SHADES] = {"#8dbbe6", "#b3d2ef", "#6ea6db"};
static const char *const alone_shades[SHADES] = {"#c3c9d0", "#d9dde2", "#b1b8c1"};

typedef struct {
    const ff_explanation_t *explanation;
    GString *out;
    uint32_t *column_of; /* each instruction, and the end of the last */
    uint32_t columns;
    int64_t top;    /* the offset at the upper edge */
    int64_t *edges; /* the offsets at which anything begins or ends, in order; at least 0 and `top` */
    int height;
} picture_t;

/* At most `letters` of `text`, with nothing that XML forbids or would take for markup. */
static void add_escaped(GString *out, const char *text, long letters) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) shown = g_string_new(NULL);
    bool is_cut = g_utf8_strlen(valid, -1) > letters;
    for (const char *at = valid; *at && letters-- > is_cut; at = g_utf8_next_char(at))
        g_string_append_unichar(shown, g_unichar_isprint(g_utf8_get_char(at)) ? g_utf8_get_char(at) : 0xfffd);
    g_autofree char *escaped = g_markup_escape_text(shown->str, -1);
    g_string_append_printf(out, "%s%s", escaped, is_cut ? "&#8230;" : "");
}

static void add_text(GString *out, double x, double y, const char *attributes, const char *text,
                     long letters) {
    g_string_append_printf(out, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
    add_escaped(out, text, letters);
    g_string_append(out, "</text>\n");
}

G_GNUC_PRINTF(5, 6)
static void print_text(GString *out, double x, double y, const char *attributes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_text(out, x, y, attributes, text, G_MAXLONG);
}

static void add_line(GString *out, double x1, double y1, double x2, double y2, const char *attributes) {
    g_string_append_printf(out, "<path d='M%.1f %.1fL%.1f %.1f' %s/>\n", x1, y1, x2, y2, attributes);
}

static double x_of_column(const picture_t *picture, double column) {
    return PLOT_LEFT + PLOT_WIDTH * column / picture->columns;
}

static double x_of(const picture_t *picture, uint32_t instruction) {
    return x_of_column(picture, picture->column_of[instruction]);
}

static int by_value(const void *first, const void *second) {
    return FF_COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

/* `offset` is one of the edges, or outside the frame. */
static double y_of(const picture_t *picture, int64_t offset) {
    offset = CLAMP(offset, 0, picture->top);
    uint32_t count = FF_COUNT(picture->edges);
    const int64_t *edge = bsearch(&offset, picture->edges, count, sizeof offset, by_value);
    double by_bands = (double)(edge - picture->edges) / (count - 1);
    double by_bytes = (double)offset / (double)picture->top;
    return PLOT_TOP + picture->height * (1 - (by_bands + by_bytes) / 2);
}

static void find_edges(picture_t *picture) {
    int64_t *all = NULL;
    arrput(all, picture->top);
    arrput(all, (int64_t)picture->explanation->result->figures.frame_bound);
    FF_EACH (piece, picture->explanation->pieces) {
        if (!piece->is_placed)
            continue;
        arrput(all, piece->offset);
        arrput(all, piece->offset + piece->size);
    }
    FF_SORT(all, by_value);
    arrput(picture->edges, 0);
    FF_EACH (edge, all)
        if (*edge > arrlast(picture->edges) && *edge <= picture->top)
            arrput(picture->edges, *edge);
    arrfree(all);
}

static void find_columns(picture_t *picture) {
    uint32_t count = picture->explanation->instruction_count;
    uint32_t *column_of = picture->column_of;
    column_of[count] = 1;
    FF_EACH (piece, picture->explanation->pieces)
        FF_EACH (span, piece->spans)
            column_of[span->first] = column_of[ff_range_end(*span)] = 1;
    column_of[0] = 0;
    for (uint32_t i = 1; i <= count; i++)
        column_of[i] += column_of[i - 1];
    picture->columns = MAX(column_of[count], 1);
}

static const char *shade_of(const picture_t *picture, const ff_piece_t *piece) {
    const char *const *shades = piece->at_peak ? peak_shades : other_shades;
    return (piece->always_live ? alone_shades : shades)[(piece - picture->explanation->pieces) % SHADES];
}

typedef struct {
    double left;
    double right;
} bar_t;

/* Spans that less than a pixel parts become one, which also bounds the size of the picture. */
static bar_t *bars_of(const picture_t *picture, const ff_piece_t *piece) {
    bar_t *bars = NULL;
    if (piece->always_live) {
        arrput(bars, ((bar_t){PLOT_LEFT, PLOT_LEFT + PLOT_WIDTH}));
        return bars;
    }
    FF_EACH (span, piece->spans) {
        bar_t bar = {x_of(picture, span->first), x_of(picture, ff_range_end(*span))};
        bar.right = MAX(bar.right, bar.left + 1);
        if (bars && bar.left < arrlast(bars).right + 1)
            arrlast(bars).right = bar.right;
        else
            arrput(bars, bar);
    }
    return bars;
}

/* The longest that fits. In a tall and narrow bar it runs upward. */
static void add_label(GString *labels, const ff_piece_t *piece, bar_t bar, double bottom, double height) {
    double width = bar.right - bar.left;
    if (MIN(width, height) < LABEL_HEIGHT)
        return;
    bool upward = height > width && width < 10 * LETTER_WIDTH;
    long letters = (long)((upward ? height : width) - 4) / LETTER_WIDTH;
    double x = bar.left + width / 2;
    double y = bottom - height / 2;
    g_autofree char *turn =
        upward ? g_strdup_printf("transform='rotate(-90 %.1f %.1f)'", x, y) : g_strdup("");
    const char *label = ff_piece_label(piece);
    g_autofree char *sized = g_strdup_printf("%s, %" PRId64 " B", label, piece->size);
    g_autofree char *whole =
        g_strdup_printf("%s%s%s", sized, piece->note ? ": " : "", piece->note ? piece->note : "");
    const char *number = piece->name ? label : strrchr(label, '.');
    const char *choices[] = {whole, sized, label, number};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        bool may_cut = piece->name && choices[i] == label && letters >= 5;
        if ((long)strlen(choices[i]) <= letters || may_cut) {
            add_text(labels, x, y + 4, turn, choices[i], letters);
            return;
        }
    }
}

static void add_piece(const picture_t *picture, const ff_piece_t *piece, GString *labels) {
    bar_t *bars = piece->is_placed ? bars_of(picture, piece) : NULL;
    if (!bars)
        return;
    GString *out = picture->out;
    double bottom = y_of(picture, piece->offset);
    double height = MAX(bottom - y_of(picture, piece->offset + piece->size), 0.7);
    g_string_append_printf(out, "<path fill='%s'%s d='", shade_of(picture, piece),
                           height < 4 ? " stroke='none'" : "");
    FF_EACH (bar, bars) {
        g_string_append_printf(out, "M%.1f %.1fH%.1fv%.1fH%.1fz", bar->left, bottom, bar->right, -height,
                               bar->left);
        add_label(labels, piece, *bar, bottom, height);
    }
    g_autofree char *title = ff_piece_title(piece);
    g_autofree char *tip =
        g_strdup_printf("%s: %" PRId64 " bytes at %" PRId64 "%s%s", title, piece->size, piece->offset,
                        piece->note ? "; " : "", piece->note ? piece->note : "");
    g_string_append(out, "'><title>");
    add_escaped(out, tip, G_MAXLONG);
    g_string_append(out, "</title></path>\n");
    arrfree(bars);
}

static void add_pieces(const picture_t *picture, GString *labels) {
    g_string_append(picture->out,
                    "<g stroke='" INK "' stroke-opacity='.45' stroke-width='.5' fill-opacity='.9'>\n");
    FF_EACH (piece, picture->explanation->pieces)
        add_piece(picture, piece, labels);
    g_string_append(picture->out, "</g>\n");
}

/* They come last and have a halo, so that no line strikes them through. */
static void add_labels(GString *out, const GString *labels) {
    g_string_append_printf(
        out,
        "<g text-anchor='middle' pointer-events='none' paint-order='stroke' stroke='white' "
        "stroke-opacity='.7' stroke-width='3' stroke-linejoin='round'>\n%s</g>\n",
        labels->str);
}

static void add_axes(const picture_t *picture) {
    GString *out = picture->out;
    double last_y = G_MAXDOUBLE;
    FF_EACH (edge, picture->edges) {
        double y = y_of(picture, *edge);
        if (y > last_y - LINE_HEIGHT)
            continue;
        last_y = y;
        add_line(out, PLOT_LEFT - 4, y, PLOT_LEFT + PLOT_WIDTH, y, "stroke='#e4e7eb'");
        print_text(out, PLOT_LEFT - 8, y + 4, "text-anchor='end' fill='" FAINT_INK "'", "%" PRId64, *edge);
    }
    double bottom = y_of(picture, 0);
    double last_x = -WIDTH;
    for (uint32_t i = 0; i <= picture->explanation->instruction_count; i++) {
        if (x_of(picture, i) < last_x + 100)
            continue;
        last_x = x_of(picture, i);
        add_line(out, last_x, bottom, last_x, bottom + 4, "stroke='" FAINT_INK "'");
        print_text(out, last_x, bottom + 16, "text-anchor='middle' fill='" FAINT_INK "'", "%u", i);
    }
    print_text(out, MARGIN, PLOT_TOP - 12, "fill='" FAINT_INK "'", "offset");
    print_text(out, PLOT_LEFT + PLOT_WIDTH, bottom + 32, "text-anchor='end' fill='" FAINT_INK "'",
               "instructions; both axes are stretched where objects begin and end");
}

/* A line through the column in which most of the peak is live, and another at the bound. */
static void add_marks(const picture_t *picture) {
    const ff_explanation_t *explanation = picture->explanation;
    g_autofree int64_t *change = g_new0(int64_t, picture->columns + 1);
    FF_EACH (piece, explanation->pieces) {
        if (!piece->at_peak || piece->always_live)
            continue;
        FF_EACH (span, piece->spans) {
            change[picture->column_of[span->first]] += piece->size;
            change[picture->column_of[ff_range_end(*span)]] -= piece->size;
        }
    }
    uint32_t fullest = 0;
    for (uint32_t column = 1; column < picture->columns; column++) {
        change[column] += change[column - 1];
        fullest = change[column] > change[fullest] ? column : fullest;
    }
    const char *dashed = "stroke='" PEAK_INK "' stroke-dasharray='5 3'";
    if (change[fullest] > 0) {
        double x = x_of_column(picture, fullest + 0.5);
        add_line(picture->out, x, PLOT_TOP - 8, x, y_of(picture, 0), dashed);
        print_text(picture->out, x, PLOT_TOP - 12, "text-anchor='middle' fill='" PEAK_INK "'", "peak");
    }
    double y = y_of(picture, (int64_t)explanation->result->figures.frame_bound);
    add_line(picture->out, PLOT_LEFT, y, PLOT_LEFT + PLOT_WIDTH + 4, y, dashed);
    print_text(picture->out, PLOT_LEFT + PLOT_WIDTH + 7, y + 4, "fill='" PEAK_INK "'", "bound");
}

static void add_swatch(GString *out, double x, double y, const char *shade) {
    g_string_append_printf(out, "<rect x='%.1f' y='%.1f' width='10' height='10' fill='%s'/>\n", x, y - 9,
                           shade);
}

static void add_peak_list(const picture_t *picture) {
    const ff_explanation_t *explanation = picture->explanation;
    uint32_t count = FF_COUNT(explanation->peak);
    uint32_t shown = MIN(count, (uint32_t)picture->height / LINE_HEIGHT - 2);
    print_text(picture->out, LIST_LEFT + 20, PLOT_TOP - 12, "font-weight='bold'",
               "Live at the peak: %u of %u", count, FF_COUNT(explanation->pieces));
    double y = PLOT_TOP + 8;
    int64_t rest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ff_piece_t *piece = &explanation->pieces[explanation->peak[i]];
        if (i >= shown) {
            rest += piece->size;
            continue;
        }
        g_autofree char *title = piece->name && piece->line
                                     ? g_strdup_printf("%s, line %u", piece->name, piece->line)
                                     : ff_piece_title(piece);
        add_swatch(picture->out, LIST_LEFT + 20, y, shade_of(picture, piece));
        print_text(picture->out, LIST_LEFT + 90, y, "text-anchor='end'", "%" PRId64 " B", piece->size);
        add_text(picture->out, LIST_LEFT + 100, y, "", title, (WIDTH - LIST_LEFT - 104) / LETTER_WIDTH);
        y += LINE_HEIGHT;
    }
    if (shown < count) {
        print_text(picture->out, LIST_LEFT + 90, y, "text-anchor='end'", "%" PRId64 " B", rest);
        print_text(picture->out, LIST_LEFT + 100, y, "", "in %u more", count - shown);
    }
}

static void add_key(const picture_t *picture) {
    const struct {
        const char *shade;
        const char *meaning;
    } keys[] = {{peak_shades[0], "live at the peak"},
                {other_shades[0], "live elsewhere"},
                {alone_shades[0], "left alone, so live throughout"}};
    double y = y_of(picture, 0) + FOOT_HEIGHT - MARGIN;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        double x = PLOT_LEFT + 150 * (double)i;
        add_swatch(picture->out, x, y, keys[i].shade);
        print_text(picture->out, x + 16, y, "", "%s", keys[i].meaning);
    }
}

static void add_heading(const picture_t *picture) {
    const ff_explanation_t *explanation = picture->explanation;
    const ff_figures_t *figures = &explanation->result->figures;
    add_text(picture->out, MARGIN, 28, "font-size='15' font-weight='bold'", explanation->demangled,
             TITLE_LETTERS);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %" PRIu64 " bytes per lane, from %" PRIu64 "; the bound is %" PRIu64 ".",
                    ff_stage_name(explanation->properties.stage), figures->frame_after, figures->frame_before,
                    figures->frame_bound);
    uint64_t per_wave = 0;
    if (ff_bytes_per_wave(explanation, figures->frame_after, &per_wave))
        g_string_append_printf(line, " A wave of %u lanes takes %" PRIu64 " bytes on %s.",
                               explanation->properties.wave_size, per_wave, explanation->properties.gpu);
    print_text(picture->out, MARGIN, 50, "font-size='13'", "%s", line->str);
}

char *ff_explanation_svg(const ff_explanation_t *explanation) {
    g_autofree uint32_t *column_of = g_new0(uint32_t, explanation->instruction_count + 1);
    picture_t picture = {
        .explanation = explanation,
        .out = g_string_new(NULL),
        .column_of = column_of,
        .top = (int64_t)MAX(explanation->result->figures.frame_after, 1),
        .height = (int)CLAMP(FF_COUNT(explanation->pieces) * 40, LEAST_PLOT_HEIGHT, MOST_PLOT_HEIGHT),
    };
    find_columns(&picture);
    find_edges(&picture);
    int height = PLOT_TOP + picture.height + FOOT_HEIGHT;
    g_string_printf(
        picture.out,
        "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%d' height='%d' viewBox='0 0 %d %d' "
        "font-family='monospace' font-size='11' fill='" INK "'>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n",
        WIDTH, height, WIDTH, height);
    add_heading(&picture);
    add_axes(&picture);
    g_autoptr(GString) labels = g_string_new(NULL);
    add_pieces(&picture, labels);
    if (explanation->pieces) {
        add_marks(&picture);
        add_peak_list(&picture);
    }
    add_labels(picture.out, labels);
    add_key(&picture);
    g_string_append(picture.out, "</svg>\n");
    arrfree(picture.edges);
    return g_string_free(picture.out, FALSE);
}
