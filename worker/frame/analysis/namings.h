/* The instructions that name local objects, and how each object stands to its lifetime markers. */
#pragma once

#include "worker/frame/analysis/job.h"

typedef enum {
    FF_NAMING_START,
    FF_NAMING_END,
    FF_NAMING_MENTION, /* the address is computed, passed or stored */
    FF_NAMING_READ,
    FF_NAMING_WRITE,
} ff_naming_kind_t;

typedef struct {
    ff_naming_kind_t kind;
    uint32_t instruction;
    uint32_t object;
} ff_naming_t;

typedef struct {
    uint32_t starts;
    uint32_t ends;
    uint32_t start_block; /* of the last start marker */
    uint32_t start;       /* its instruction */
    bool named_outside;   /* its markers; as when the address was hoisted out of a loop */
    bool accessed_outside;
} ff_markers_t;

typedef struct {
    ff_naming_t *namings;  /* stb_ds array, in the function's order */
    ff_markers_t *markers; /* of each object */
} ff_namings_t;

ff_namings_t ff_find_namings(const ff_job_t *job);
