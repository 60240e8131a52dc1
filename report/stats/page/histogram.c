/* Bars are boxes of the page, so they fit its width and take its colours. */
#include "report/stats/page/html.h"

#include <inttypes.h>

typedef uint64_t buckets_t[FF_BUCKETS];

/* In at most four characters, such as 512 or 16K. `step` is 1000 or 1024. */
static void add_short(GString *out, uint64_t number, uint64_t step, const char *units) {
    uint64_t scale = 1;
    const char *unit = NULL;
    for (; number / scale >= step; scale *= step)
        unit = unit ? unit + 1 : units;
    g_string_append_printf(out, "%" PRIu64 "%.1s", (number + scale / 2) / scale, unit ? unit : "");
}

static void add_bar(GString *out, const ff_series_t *series, unsigned bucket, uint64_t count, uint64_t most) {
    g_string_append_printf(out, "<span class='bar %s' style='--size:%.1f%%' title='%s: %" PRIu64,
                           series->tone, 100 * (double)count / (double)most, series->name, count);
    g_string_append_printf(out, " of %" PRIu64 " to %" PRIu64 " bytes'>", ff_bucket_limit(bucket - 1) + 1,
                           ff_bucket_limit(bucket));
    if (count > 0) {
        g_string_append(out, "<b>");
        add_short(out, count, 1000, "kMGTPE");
        g_string_append(out, "</b>");
    }
    g_string_append(out, "</span>");
}

static void add_caption(GString *out, const char *title, const ff_series_t *series, size_t count) {
    g_string_append(out, "<figcaption>");
    ff_html_element(out, "h2", "", "%s", title);
    for (size_t i = 0; count > 1 && i < count; i++)
        g_string_append_printf(out, "<span class='key'><i class='bar %s'></i>%s</span>", series[i].tone,
                               series[i].name);
    g_string_append(out, "</figcaption>\n");
}

void ff_html_histogram(GString *out, const char *title, const ff_series_t *series, size_t count) {
    g_autofree buckets_t *buckets = g_new(buckets_t, count);
    unsigned first = FF_BUCKETS;
    unsigned last = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        ff_distribution_buckets(series[i].distribution, buckets[i]);
        for (unsigned bucket = 1; bucket < FF_BUCKETS; bucket++) {
            if (buckets[i][bucket] == 0)
                continue;
            first = MIN(first, bucket);
            last = MAX(last, bucket);
            most = MAX(most, buckets[i][bucket]);
        }
    }
    if (most == 0)
        return;
    /* With many bars it takes a row of the page alone, so that their counts do not run together. */
    g_string_append_printf(out, "<figure style='--bars:%zu'>", count * (last - first + 1));
    add_caption(out, title, series, count);
    g_string_append(out, "<div class='histogram'>\n");
    for (unsigned bucket = first; bucket <= last; bucket++) {
        g_string_append(out, "<div><div class='bars'>");
        for (size_t i = 0; i < count; i++)
            add_bar(out, &series[i], bucket, buckets[i][bucket], most);
        g_string_append(out, "</div><span>&le;");
        add_short(out, ff_bucket_limit(bucket), 1024, "KMGTPE");
        g_string_append(out, "</span></div>\n");
    }
    g_string_append(out, "</div><p class='axis'>Sizes are in bytes per lane; K is 1,024.</p></figure>\n");
}
