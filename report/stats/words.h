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

/* "+2.50%", or "0.00%" only if nothing changed; "was 0" for growth from 0; "-" if either is unknown. */
ff_phrase_t ff_percent_change(int64_t old, int64_t new);

/* "33.3%", or "grew" for growth from 0. */
ff_phrase_t ff_percent_saved(int64_t before, int64_t after);

/* Constants for a column on a page: "frame before" and "bytes per lane". */
const char *ff_heading(ff_measure_t measure);
const char *ff_unit_words(ff_measure_t measure);

/* Goes wherever a frame is compared with what the passes were given. */
#define FF_BEFORE_IS_NOT_LLVM                                                                                \
    "\"Before\" is the passes' input, with slots that are not shared yet. It is not LLVM's result."
#define FF_HOW_TO_COMPARE                                                                                    \
    "For the gain over LLVM, label a build with FRAMEFOLD_MODE=observe, and diff the two labels."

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
