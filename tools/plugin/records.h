/* What a compilation leaves behind: entries under its label, and a pack of its functions. Both wait for the
 * module's end, since a kernel's scratch size is known only then. */
#pragma once

#include "tools/client/session.h"
#include "tools/plugin/settings.h"

typedef struct ff_records ff_records_t;

/* NULL if the settings ask for neither. They must outlive the records. */
ff_records_t *ff_records_new(const char *path, const ff_plugin_settings_t *settings);
void ff_records_destroy(ff_records_t *records);

/* `figures` is NULL if the function failed. */
void ff_records_add(ff_records_t *records, const char *name, const ff_function_t *function,
                    const ff_request_t *request, const ff_figures_t *figures);

/* It goes to the kernel's last entry. */
void ff_records_set_scratch(ff_records_t *records, const char *name, uint64_t bytes);

/* Each needs its setting, and at least one function. */
bool ff_records_write_label(const ff_records_t *records, ff_session_t *session, GError **error);
bool ff_records_write_capture(const ff_records_t *records, GError **error);
