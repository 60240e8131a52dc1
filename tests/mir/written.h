#pragma once

#include "mir/source.h"

/* The whole text of a file, with the changes that ff_mir_changes() gives. */
static inline GString *written_text(const ff_mir_file_t *file, ff_function_t *const *rewritten) {
    g_auto(ff_changes_t) changes = ff_mir_changes(file, rewritten);
    return ff_changes_text(&changes, file->bytes);
}
