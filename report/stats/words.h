/* Phrases that the text and the page share. */
#pragma once

#include "report/stats/diff.h"
#include "report/stats/stats.h"

/* Returned by value, so it can stand in a list of arguments. */
typedef struct {
    char text[160];
} ff_phrase_t;

/* "1 function", "2 functions". */
ff_phrase_t ff_counted(uint64_t count, const char *noun);

/* "+2.50%", or "0.00%" only if nothing changed; "-" if `old` is 0 and `new` is not, or either is unknown. */
ff_phrase_t ff_percent_change(int64_t old, int64_t new);

/* "33.3%". */
ff_phrase_t ff_percent_saved(int64_t before, int64_t after);

/* "total frame bytes", "maximum VGPRs". */
ff_phrase_t ff_total_words(ff_measure_t measure);

/* At which stage a function counts: "at its latest stage", or "at the stage locals". */
ff_phrase_t ff_scope(const ff_query_t *query, const char *latest);

/* A sentence that says whether the gate was passed, and why. */
ff_phrase_t ff_stats_outcome(const ff_stats_t *stats);
ff_phrase_t ff_diff_outcome(const ff_diff_t *diff);

static inline const char *ff_gpu_title(const char *gpu) {
    return *gpu ? gpu : "unknown";
}

/* Appends a line, with what is unprintable as \xNN. */
G_GNUC_PRINTF(2, 3) void ff_append_line(GString *out, const char *format, ...);
