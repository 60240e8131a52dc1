/* All that `run` and `lookup` print: results on standard output, and the rest on standard error. */
#pragma once

#include "cli/progress.h"
#include "cli/summary.h"
#include "client/run/hazard.h"
#include "client/run/task.h"

typedef enum {
    FF_LISTING_NONE,
    FF_LISTING_HITS, /* a line for each function: hit or miss */
    FF_LISTING_JSON, /* the summary then goes to standard error */
} ff_listing_t;

typedef struct {
    size_t file_count;
    const char *first_files[FF_HAZARD_COUNT]; /* not owned */
} ff_hazards_t;

/* Set the first three fields, and leave the rest zero. */
typedef struct {
    ff_listing_t listing;
    bool show_remarks;
    uint64_t budget; /* bytes per lane that a frame may take */
    char *previous_error;
    bool lists_on_terminal;
    ff_progress_t progress;
    ff_summary_t summary;
    ff_hazards_t hazards;
} ff_report_t;

void ff_report_start(ff_report_t *report, const ff_inputs_t *inputs);

/* Prints a finished task's records, and adds them to the summary. */
void ff_report_task(ff_report_t *report, const ff_task_t *task);

/* Prints the summary. False if there was an error, a miss or a frame over the budget. */
bool ff_report_finish(ff_report_t *report);

void ff_report_clear(ff_report_t *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_report_t, ff_report_clear)
