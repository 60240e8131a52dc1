/* Compiles a unit with other options of LLVM's, and keeps the object with the least scratch among those that
 * are no worse in any way that we can tell. The choice depends only on the unit, its options, the compiler,
 * our plugin and the settings. See docs/tuning.md. */
#pragma once

#include "compiler/tuning/unit.h"

/* The object to use, which may be the plain one. Any other has the records of objects/tuning_record.h.
 * The caller unrefs it. NULL with an error. */
GBytes *ff_tune(const ff_tuned_unit_t *unit, GError **error);
