/* A listing close to MIR, with the instruction numbers that verdicts and runs give. */
#pragma once

#include "proto/function.h"

void ff_dump(const ff_function_t *function, GString *out);
