/* State that MIR does not carry and without which a resumed llc may compile wrong code. */
#pragma once

#include "proto/function.h"

#include <stdio.h>

typedef enum {
    FF_HAZARD_LOCAL_BLOCK,
    FF_HAZARD_WHOLE_WAVE_VREG,
    FF_HAZARD_COUNT,
} ff_hazard_t;

/* A bit for each hazard of a function that is written. */
uint32_t ff_hazards_of(const ff_function_t *function);

/* The hazards of a run. Start with {0}. */
typedef struct {
    size_t file_count;
    const char *first_files[FF_HAZARD_COUNT]; /* not owned */
} ff_hazards_t;

void ff_hazards_add_file(ff_hazards_t *hazards, const char *path, uint32_t bits);

/* Prints one line, or nothing if there is no hazard. */
void ff_hazards_warn(const ff_hazards_t *hazards, FILE *out);
