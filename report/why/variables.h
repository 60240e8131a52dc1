/* A frame's variables, and why each is in memory. Private to this library. */
#pragma once

#include "report/why/sources.h"

enum {
    FF_MOST_INDEXED_BYTES = 128, /* of an array that LLVM will keep in registers despite a run-time index */
};

/* Sets the frame's variables, which live in the arena. */
void ff_why_list_variables(ff_arena_t *arena, ff_why_frame_t *frame, const ff_why_captured_t *captured);

typedef enum {
    /* The first are those of ff_use_kind_t. */
    FF_REASON_SIZE = FF_USE_COUNT,
    FF_REASON_DYNAMIC_SIZE,
    FF_REASON_TEMPORARY,
    FF_REASON_UNOPTIMISED,
    FF_REASON_COUNT,
} ff_reason_t;

bool ff_why_has_reason(const ff_why_variable_t *variable, uint32_t reason);
