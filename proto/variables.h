/* What the source program calls a function's frame objects. The names travel beside a body and never in it,
 * so that renaming a variable or moving a line changes no key. */
#pragma once

#include "proto/arena.h"

#include <stdint.h>

/* Any field may be NULL or 0. The strings may hold any bytes. */
typedef struct {
    const char *name;
    const char *file;
    uint32_t line;
} ff_variable_t;

/* A Variables message of pack.proto, from an element for each object. NULL if none has a name. */
GBytes *ff_variables_encode(const ff_variable_t *variables, uint32_t count);

/* `count` elements in the arena. They have no names if `bytes` is NULL, malformed or of another format. */
ff_variable_t *ff_variables_decode(ff_arena_t *arena, GBytes *bytes, uint32_t count);

/* A copy of a field that holds such a message; NULL if it is empty. */
GBytes *ff_variables_of_field(ProtobufCBinaryData field);
