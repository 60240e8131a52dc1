/* The work of `check` on one pair of files. */
#pragma once

#include "client/input/inputs.h"
#include "mir/mir.h"
#include "worker/frame/check/check.h"

/* The checker's verdicts, and the lack of one. */
typedef enum {
    FF_FINDING_SOUND = FF_VERDICT_SOUND,
    FF_FINDING_UNSOUND = FF_VERDICT_UNSOUND,
    FF_FINDING_CANNOT_TELL = FF_VERDICT_CANNOT_TELL,
    FF_FINDING_ERROR, /* missing or unreadable on either side */
    FF_FINDING_KIND_COUNT,
} ff_finding_kind_t;

typedef struct {
    const char *file; /* NULL if there is no place */
    uint32_t line;
} ff_location_t;

typedef struct {
    ff_finding_kind_t kind;
    char *function;    /* NULL for an error of a whole file */
    const char *stage; /* NULL with an error */
    char *reason;      /* NULL if sound. That of an error begins with its place. */
    ff_location_t places[2];
} ff_finding_t;

typedef struct {
    const ff_input_t *before; /* one of the two may be NULL */
    const ff_input_t *after;
    ff_finding_t *findings; /* stb_ds array: BEFORE's functions in order, then those that only AFTER has */
} ff_comparison_t;

void ff_comparison_run(ff_comparison_t *comparison, const ff_mir_options_t *reading);
void ff_comparison_clear(ff_comparison_t *comparison);
