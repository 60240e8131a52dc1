/* What `diff`, `export` and `import` read: a label, an export, or a built file or folder. */
#pragma once

#include "cli/label_report.h"

/* Declare it as `g_auto(ff_source_t) source = {0}`. */
typedef struct {
    const char *name; /* of the label or the path */
    enum {
        FF_FROM_LABEL,
        FF_FROM_EXPORT,
        FF_FROM_BUILD,
    } kind;
    bool hides_path;    /* it is a label, and a file or folder has the same name */
    GPtrArray *entries; /* as in report/stats/export.h, once it is loaded */
} ff_source_t;

/* Finds out what the operand names, and borrows it. A path that begins with ./, ../ or /, or ends with /,
 * needs no store. For any other name a label comes first. */
bool ff_source_find(ff_source_t *source, ff_label_report_t *request, const char *operand, GError **error);

/* Reads all that an export would hold of it. It fails if any part is damaged, after printing each cause. */
bool ff_source_load(ff_source_t *source, ff_label_report_t *request, GError **error);

/* Of one that is loaded: whether it has only final figures. */
bool ff_source_is_final(const ff_source_t *source);

void ff_source_clear(ff_source_t *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_source_t, ff_source_clear)
