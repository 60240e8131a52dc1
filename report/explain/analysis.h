/* What the parts of an explanation are worked out from. Private to this library. */
#pragma once

#include "worker/frame/analysis/lives.h"

typedef struct {
    ff_job_t before;
    ff_job_t after;
    ff_spills_t spills; /* of `before`, as are the lives */
    ff_lives_t lives;   /* of the locals, or of the webs of the spill slots */
} ff_frame_analysis_t;

#define FF_NOWHERE INT64_MIN

/* Offsets in the rewritten frame; FF_NOWHERE for what takes no memory there. */
typedef struct {
    int64_t *of_object; /* of the rewritten function */
    int64_t *of_member;
    bool *holds_member; /* for each object of the rewritten function */
} ff_places_t;

ff_places_t ff_find_places(const ff_frame_analysis_t *analysis);

/* For each member, the instructions at which it may be live, as an stb_ds array that the caller frees. */
ff_range_t **ff_find_spans(const ff_frame_analysis_t *analysis);

static inline bool ff_is_about_locals(const ff_frame_analysis_t *analysis) {
    return analysis->before.function->properties.stage == FF_STAGE_LOCALS;
}
