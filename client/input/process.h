/* Runs a program as a filter, within a time limit. No shell is involved. */
#pragma once

#include "proto/error.h"

#include <stdint.h>

/* What it wrote to standard output. `input` may be NULL. A failure's message is one line: the program's own
 * complaint, or how it ended. It and its children are killed after `seconds`, and it dies with us. */
GBytes *ff_process_filter(char **command, GBytes *input, uint32_t seconds, GError **error);
