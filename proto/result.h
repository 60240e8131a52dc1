/* What a worker answers: figures, remarks, and the edits that turn the function into its rewrite. */
#pragma once

#include "proto/recipe.h"

/* What one pass took off each figure. It is negative where the pass added to it. */
typedef struct {
    int64_t frame;
    int64_t lanes;
    int64_t copies;
} ff_saving_t;

/* Named as in the JSON output, which docs/frames.md describes. */
typedef struct {
    uint64_t frame_before;
    uint64_t frame_after;
    uint64_t frame_bound;
    uint64_t lanes_before;
    uint64_t lanes_after;
    uint64_t copies_before;
    uint64_t copies_after;
    ff_saving_t saved[FF_PASS_COUNT]; /* by ff_pass_t; they add up to before less after */
} ff_figures_t;

enum {
    FF_SAVING_COUNT = 3 * FF_PASS_COUNT,
};

/* The message points into `savings`. */
Framefold__Figures ff_figures_to_message(const ff_figures_t *figures, int64_t savings[FF_SAVING_COUNT]);
ff_figures_t ff_figures_from_message(const Framefold__Figures *message);

/* Why something was left alone, or why the job failed. The client turns the indices into lines. */
typedef struct {
    char *text;
    uint32_t object;          /* index in the function as read, or FF_NONE */
    uint32_t instructions[2]; /* likewise */
} ff_remark_t;

typedef struct {
    ff_figures_t figures;
    ff_remark_t failure; /* its text is NULL if all is well; a failed result has no edits and is not stored */
    ff_remark_t *remarks; /* stb_ds array */
    GBytes *edits;        /* for ff_edits_apply(); NULL if nothing changed */
} ff_result_t;

ff_result_t *ff_result_new(void);
void ff_result_destroy(ff_result_t *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_result_t, ff_result_destroy)

/* Adds a remark about `object`, which may be FF_NONE. */
G_GNUC_PRINTF(3, 4) void ff_result_remark(ff_result_t *result, uint32_t object, const char *format, ...);

/* An encoded result that says only that the job failed. */
GBytes *ff_result_encode_failure(const char *message);

GBytes *ff_result_encode(const ff_result_t *result);

/* Takes any bytes. The indices in remarks are not checked against a function. */
ff_result_t *ff_result_decode(GBytes *bytes, GError **error);
