/* A function as a protobuf-c message, for the codec and the edits. Private to proto. */
#pragma once

#include "proto/arena.h"
#include "proto/function.h"
#include "proto/function.pb-c.h"

enum {
    FF_FUNCTION_FORMAT_VERSION = 2,
};

/* The parts of Operands.forms. */
enum {
    FF_FORM_KIND_MASK = 0xf,
    FF_FORM_FLAGS_SHIFT = 4,
    FF_FORM_FLAGS_MASK = 0xfff,
    FF_FORM_TIED_SHIFT = 16,
};

/* The message borrows from `function`. */
Framefold__Function *ff_tables_from_function(ff_arena_t *arena, const ff_function_t *function);

/* Fills an empty function. It completes the tables in `arena`, and checks their shape; what they refer to is
 * left to validation. */
bool ff_tables_to_function(ff_arena_t *arena, const Framefold__Function *message, ff_function_t *function,
                           GError **error);
