/* The instructions that name local objects, and how each object stands to its lifetime markers. */
#pragma once

#include "worker/frame/analysis/job.h"

typedef enum {
    FF_REFERENCE_START,
    FF_REFERENCE_END,
    FF_REFERENCE_MENTION, /* the address is computed, passed or stored */
    FF_REFERENCE_READ,
    FF_REFERENCE_WRITE,
} ff_reference_kind_t;

typedef struct {
    ff_reference_kind_t kind;
    uint32_t instruction;
    uint32_t object;
} ff_reference_t;

typedef struct {
    uint32_t starts;
    uint32_t ends;
    uint32_t start_block; /* of the last start marker */
    uint32_t start;       /* its instruction */
    bool named_outside;   /* its markers; as when the address was hoisted out of a loop */
    bool accessed_outside;
} ff_markers_t;

typedef struct {
    ff_reference_t *references; /* stb_ds array, in the function's order */
    ff_markers_t *markers;      /* of each object */
} ff_references_t;

ff_references_t ff_find_references(const ff_job_t *job);
