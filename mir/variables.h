/* What the source program calls a frame object, and where it says so. */
#pragma once

#include "mir/mir.h"
#include "mir/module.h"
#include "proto/variables.h"

/* For the objects of entry `index`, as ff_variables_encode() gives them. A name comes from the debug
 * information, or else from the alloca. */
GBytes *ff_mir_variables(const ff_mir_file_t *file, uint32_t index);

/* What a DILocalVariable, such as `!12`, says. */
ff_variable_t ff_module_variable(ff_arena_t *arena, const ff_module_t *module, ff_span_t reference);

/* The file and line of a DILocation, such as `!12`. It has no name. */
ff_variable_t ff_module_location(ff_arena_t *arena, const ff_module_t *module, ff_span_t reference);

/* The same, with the name of the variable that is declared there, if that line and scope have only one. */
ff_variable_t ff_module_declaration(ff_arena_t *arena, const ff_module_t *module, ff_span_t reference);
