/* The tables of both reports. The caller destroys each; one that has nothing to say has no rows. */
#pragma once

#include "report/stats/diff.h"
#include "report/stats/sheet.h"
#include "report/stats/stats.h"

ff_sheet_t *ff_stats_by_stage(const ff_stats_t *stats);
ff_sheet_t *ff_stats_kernels_by_gpu(const ff_stats_t *stats);
ff_sheet_t *ff_stats_frames_by_gpu(const ff_stats_t *stats);
ff_sheet_t *ff_stats_by_pass(const ff_stats_t *stats);
ff_sheet_t *ff_stats_percentiles(const ff_stats_t *stats);
ff_sheet_t *ff_stats_list(const ff_stats_t *stats, ff_list_t list);

ff_sheet_t *ff_diff_totals(const ff_diff_t *diff);
ff_sheet_t *ff_diff_by_stage(const ff_diff_t *diff);
ff_sheet_t *ff_diff_list(const ff_diff_t *diff, ff_diff_list_t list);
