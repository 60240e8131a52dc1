/* Seeded functions that are valid, and whose behaviour no correct rewrite can change. */
#pragma once

#include "proto/function.h"

/* The seed chooses the stage too. Each instruction is its own origin. */
ff_function_t *ff_generate(uint64_t seed);
