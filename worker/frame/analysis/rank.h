/* Orders things by a score, in a way that does not depend on the C library. */
#pragma once

#include "proto/arena.h"

/* The numbers below `count`, the one with the highest score first. Equal scores keep their order. */
uint32_t *ff_rank(ff_arena_t *arena, const uint64_t *scores, uint32_t count);
