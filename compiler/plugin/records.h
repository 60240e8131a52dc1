/* What a compilation leaves behind: entries under its label, and a pack of its functions. Both wait for the
 * module's end, since a kernel's scratch size is known only then. */
#pragma once

#include "compiler/plugin/settings.h"
#include "proto/result.h"

typedef struct ff_records ff_records_t;

/* NULL if the settings ask for neither. They must outlive the records. */
ff_records_t *ff_records_new(const char *path, const ff_plugin_settings_t *settings);

/* `figures` is what `recipe` makes of the function, or NULL if that failed. `variables` are as in
 * proto/variables.h, or NULL. */
void ff_records_add(ff_records_t *records, const char *name, const ff_function_t *function, GBytes *variables,
                    ff_recipe_t recipe, const ff_figures_t *figures);

/* They go to the function's last entry, as in proto/records.proto. */
void ff_records_set_target_features(ff_records_t *records, const char *name, const char *features);

/* It goes to the kernel's last entry. */
void ff_records_set_scratch(ff_records_t *records, const char *name, uint64_t bytes, bool is_dynamic);

/* Has a child process write them, and frees them. It waits for 2 s at most, and warns once of what is not
 * written. The partitions of a link share those 2 s and that warning. */
void ff_records_finish(ff_records_t *records);
