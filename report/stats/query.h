/* What the user asks of a report, be it on one label or on two. */
#pragma once

#include "report/stats/row.h"

enum {
    FF_LEAST_OFFENDERS = 1000, /* that a gate names, however short the other lists are */
    FF_PAGE_ROWS = 5000,       /* of the page's large table */
};

typedef struct {
    bool has_stage; /* then only that stage counts */
    ff_stage_t stage;
    uint32_t top;       /* the length of each list */
    uint32_t page_rows; /* 0 unless it is for a page */
    bool has_gate;
    int64_t gate; /* the bytes per lane that a function may have, or in a diff may gain */
} ff_query_t;

/* The sizes that a gate judges. */
static const ff_measure_t ff_gated_measures[] = {FF_MEASURE_FRAME_AFTER, FF_MEASURE_SCRATCH};
