/* Which kernels are compiled together. Each decision depends only on the code that a kernel reaches, so an
 * edit elsewhere leaves its unit as it was. */
#pragma once

#include "compiler/units/symbols.h"

/* Sets each entry's unit, and returns how many there are. The common unit counts even if it has no entry. */
uint32_t ff_group_entries(ff_symbol_t *symbols);
