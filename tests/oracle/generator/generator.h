/* Seeded functions that are valid, and whose behaviour no correct rewrite can change. They vary in stage,
 * GPU, wave size, calling convention and LLVM version, and have irreducible and divergent control flow.
 *
 * To add a construct, write a statement in this folder and list it in generator.c. A new opcode needs a row
 * in interpreter/instructions.c, or its trials fail. */
#pragma once

#include "proto/function.h"

/* The seed chooses the stage too. Each instruction is its own origin. */
ff_function_t *ff_generate(uint64_t seed);
