/* What the source program calls a frame object. */
#pragma once

#include "mir/mir.h"

/* Any field may be NULL or 0. The strings may hold any bytes, and the caller frees them. */
typedef struct {
    char *name;
    char *file;
    uint32_t line;
} ff_variable_t;

/* From the debug information of an object of entry `index`, or else the name of its alloca. */
ff_variable_t ff_mir_variable(const ff_mir_file_t *file, uint32_t index, uint32_t object);
