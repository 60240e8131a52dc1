/* What reports see of a label: a row of measures for each entry, and which rows stand for their function. */
#pragma once

#include "proto/entry.h"

enum {
    FF_UNKNOWN = -1,
};

typedef enum {
    FF_MEASURE_FRAME_BEFORE,
    FF_MEASURE_FRAME_AFTER,
    FF_MEASURE_FRAME_BOUND,
    FF_MEASURE_WAVE_BEFORE,
    FF_MEASURE_WAVE_AFTER,
    FF_MEASURE_LANES_BEFORE,
    FF_MEASURE_LANES_AFTER,
    FF_MEASURE_COPIES_BEFORE,
    FF_MEASURE_COPIES_AFTER,
    FF_MEASURE_SCRATCH,
    FF_MEASURE_WAVE_SCRATCH,
    FF_MEASURE_COUNT,
} ff_measure_t;

typedef struct {
    const char *name;    /* in JSON and CSV */
    const char *metric;  /* in Prometheus, where a name ends with its unit */
    const char *meaning; /* for people */
} ff_measure_info_t;

extern const ff_measure_info_t ff_measures[FF_MEASURE_COUNT];

typedef struct {
    const ff_entry_t *entry;
    bool is_latest;                   /* no later stage of the function succeeded, so totals count this row */
    int64_t values[FF_MEASURE_COUNT]; /* each may be FF_UNKNOWN, and all are if the entry failed */
} ff_row_t;

/* Makes the rows of one function after another. Declare it as `g_auto(ff_rows_t) rows = {0}`. */
typedef struct {
    bool has_stage; /* then other stages are left out */
    ff_stage_t stage;
    ff_row_t *rows; /* stb_ds array, by stage */

    char *gpu; /* the last that was looked up, and its granule */
    uint32_t granule;
} ff_rows_t;

/* `entries` are all those of one function, by stage. The rows point to them. */
void ff_rows_set(ff_rows_t *rows, const ff_entry_t *entries, size_t count);

void ff_rows_clear(ff_rows_t *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_rows_t, ff_rows_clear)

/* Negative if the frame grew, as it may when SGPR spills are lowered to memory. */
static inline int64_t ff_row_saving(const ff_row_t *row) {
    return row->values[FF_MEASURE_FRAME_BEFORE] - row->values[FF_MEASURE_FRAME_AFTER];
}

static inline int64_t ff_row_above_bound(const ff_row_t *row) {
    return MAX(row->values[FF_MEASURE_FRAME_AFTER] - row->values[FF_MEASURE_FRAME_BOUND], 0);
}

/* Sums stop at the ends of their range, rather than wrap. */
static inline void ff_accumulate(int64_t *sum, int64_t value) {
    if (__builtin_add_overflow(*sum, value, sum))
        *sum = value < 0 ? INT64_MIN : INT64_MAX;
}
