/* An export: a label as sorted text, to commit as a baseline. docs/gate.md describes the format. */
#pragma once

#include "proto/entry.h"

/* A list of entries is a GPtrArray of ff_entry_t that frees them. */
GPtrArray *ff_export_new(void);

/* Adds what an export holds of `entry`: its names, and the measures of `stage`. */
void ff_export_add(GPtrArray *entries, const ff_entry_t *entry, ff_stage_t stage);

/* Sorts the entries as an export does. An export has no corpus or key, so this makes up ones with which a
 * label keeps every entry: the corpus is "#1", or "#2" and so on where entries have the same names. */
void ff_export_finish(GPtrArray *entries);

/* Of finished entries. */
GString *ff_export_format(const GPtrArray *entries);

/* Takes any bytes, and gives at least one entry, finished. A message begins with "PATH:". */
GPtrArray *ff_export_parse(const char *path, GBytes *bytes, GError **error);
