/* Names as people know them. The caller frees each string. */
#pragma once

#include "report/explain/explain.h"

/* A copy of `name` if it is no mangled C++ name, or stands for too long a text. */
char *ff_demangle(const char *name);

/* The same, without the parameters, the type of the result, or a suffix such as .intern.1f2e that a compiler
 * gives a static function. */
char *ff_demangle_bare(const char *name);

/* Whether `wanted` is `name`, or its demangled form with or without the parameters. */
bool ff_name_matches(const char *name, const char *wanted);

/* Such as "queue (%stack.1, walk.cl:43)", or just the id. */
char *ff_piece_title(const ff_piece_t *piece);

static inline const char *ff_piece_label(const ff_piece_t *piece) {
    return piece->name ? piece->name : piece->id;
}
