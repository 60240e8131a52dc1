/* Tables whose every field is a column of integers. A column of nothing but zeros is left out, unless it is
 * the first. Private to proto. */
#pragma once

#include "proto/arena.h"

#include <stdbool.h>

/* Returns the table. */
void *ff_columns_leave_out_zeros(void *table);

/* Puts them back. False if there is no table, or its columns differ in length. */
bool ff_columns_restore(ff_arena_t *arena, void *table);
