/* The warning about resuming llc from what a run wrote. */
#pragma once

#include "client/run/hazard.h"

#include <stdio.h>

/* The hazards of a run. Start with {0}. */
typedef struct {
    size_t file_count;
    const char *first_files[FF_HAZARD_COUNT]; /* not owned */
} ff_hazards_t;

void ff_hazards_add_file(ff_hazards_t *hazards, const char *path, uint32_t bits);

/* Prints one line, or nothing if there is no hazard. */
void ff_hazards_warn(const ff_hazards_t *hazards, FILE *out);
