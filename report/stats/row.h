/* What reports see of a label: a row of measures for each entry, and which rows stand for their function. */
#pragma once

#include "proto/entry.h"

typedef struct {
    const ff_entry_t *entry;
    const char *tuning;               /* of the entry that has the final scratch */
    bool is_latest;                   /* totals count this row for its function */
    int64_t values[FF_MEASURE_COUNT]; /* each may be FF_UNKNOWN, and all are if the entry failed */
} ff_row_t;

/* Makes the rows of one function after another. Declare it as `g_auto(ff_rows_t) rows = {0}`. */
typedef struct {
    bool has_stage; /* then other stages are left out */
    ff_stage_t stage;
    ff_row_t *rows;     /* stb_ds array, by stage */
    ff_entry_t *finals; /* stb_ds array: the entries of rows at FF_STAGE_FINAL that the label has none for */

    char *gpu; /* the last that was looked up, and its granule */
    uint32_t granule;
} ff_rows_t;

/* `entries` are all those of one function, by stage. The rows point to them.
 *
 * Every row of a kernel has its final measures, so the latest row is that of its last frame if it has one. */
void ff_rows_set(ff_rows_t *rows, const ff_entry_t *entries, size_t count);

void ff_rows_clear(ff_rows_t *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_rows_t, ff_rows_clear)

/* The last of a function's entries that has a final scratch size. NULL if it is no kernel, or has none. */
const ff_entry_t *ff_final_entry(const ff_entry_t *entries, size_t count);

/* Negative if the frame grew, as it may when SGPR spills are lowered to memory. */
static inline int64_t ff_row_saving(const ff_row_t *row) {
    return row->values[FF_MEASURE_FRAME_BEFORE] - row->values[FF_MEASURE_FRAME_AFTER];
}

/* Of a row's values or of totals. Negative if pinned options made scratch grow. */
static inline int64_t ff_reduction_over_llvm(const int64_t values[FF_MEASURE_COUNT]) {
    return values[FF_MEASURE_SCRATCH_PLAIN] - values[FF_MEASURE_SCRATCH];
}

static inline int64_t ff_row_above_bound(const ff_row_t *row) {
    return MAX(row->values[FF_MEASURE_FRAME_AFTER] - row->values[FF_MEASURE_FRAME_BOUND], 0);
}

/* Bytes per lane: the frame or, at the stage that has none, the final scratch. */
static inline int64_t ff_row_size(const ff_row_t *row) {
    return row->values[row->entry->stage == FF_STAGE_FINAL ? FF_MEASURE_SCRATCH : FF_MEASURE_FRAME_AFTER];
}

/* Sums stop at the ends of their range, rather than wrap. */
static inline void ff_accumulate(int64_t *sum, int64_t value) {
    if (__builtin_add_overflow(*sum, value, sum))
        *sum = value < 0 ? INT64_MIN : INT64_MAX;
}

/* Adds a value to the total of `count` others. */
void ff_total_add(ff_measure_t measure, int64_t *total, uint64_t count, int64_t value);
