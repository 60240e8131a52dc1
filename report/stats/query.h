/* What the user asks of a report, be it on one label or on two. */
#pragma once

#include "report/stats/row.h"

/* Format 1 fixed the CSV columns up to this measure, and that an unknown total before it is 0 in JSON. */
#define FF_FIRST_LATER_MEASURE FF_MEASURE_DYNAMIC_STACK

enum {
    FF_REPORT_FORMAT = 1,    /* the version of CSV, the metrics and the page */
    FF_MIN_GATE_ROWS = 1000, /* that a gate names, however short the other lists are */
    FF_PAGE_ROWS = 5000,     /* of the page's large table */
};

typedef struct {
    bool has_stage; /* then only that stage counts */
    ff_stage_t stage;
    uint32_t top;       /* the length of each list */
    uint32_t page_rows; /* 0 unless it is for a page */
    bool has_gate;
    int64_t gate; /* the bytes per lane that a function may have, or in a diff may gain */

    /* Of a diff's gate. If it looks only for missing kernels, `gate` is FF_UNKNOWN. */
    uint32_t measures; /* a bit for each that it judges; 0 for the default */
    bool fails_on_missing;
} ff_query_t;

static inline bool ff_gates_growth(const ff_query_t *query) {
    return query->has_gate && query->gate != FF_UNKNOWN;
}
