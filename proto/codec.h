/* A function as the bytes of a framefold.Function message, which we call its *body*. */
#pragma once

#include "proto/function.h"

/* Equal functions give equal bytes, wherever their runs lie in the pools. */
GBytes *ff_function_encode(const ff_function_t *function);

/* Takes any bytes. The function that it returns is valid, and each instruction is its own origin. */
ff_function_t *ff_function_decode(GBytes *body, GError **error);
