/* The difference between a function and its rewrite. It repeats nothing that the key leaves out, so it
 * applies to every function with that key. */
#pragma once

#include "proto/function.h"

/* `after` is a copy of `before` that passes have changed. NULL if they are equal. */
GBytes *ff_edits_between(const ff_function_t *before, const ff_function_t *after);

/* Takes any bytes. The function that it returns is valid; it has the blocks of `before`, at least its names,
 * objects and virtual registers, no new symbol, and origins that are instructions of `before`. */
ff_function_t *ff_edits_apply(const ff_function_t *before, GBytes *edits, GError **error);
