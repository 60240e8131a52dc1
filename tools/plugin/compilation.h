/* The plugin's work on one module, without LLVM's types. Nothing here fails: what goes wrong becomes one
 * warning for each function that is left alone, and one for the module about its label and capture.
 *
 * A compilation belongs to one thread. */
#pragma once

#include "proto/function.h"
#include "tools/plugin/settings.h"

typedef struct ff_compilation ff_compilation_t;

/* `path` is the module's identifier. */
ff_compilation_t *ff_compilation_new(const char *path, const ff_plugin_settings_t *settings);

/* Writes the label and the capture, and frees the compilation. */
void ff_compilation_finish(ff_compilation_t *compilation);

/* The rewrite to apply, which ff_rewrite_accept() has passed. NULL if the function is to stay as it is, as it
 * does without `may_change` and in every mode but `apply`. */
ff_function_t *ff_compilation_offer(ff_compilation_t *compilation, const char *name,
                                    const ff_function_t *function, bool may_change);

/* For a rewrite that the adapter turns down. */
void ff_compilation_leave_alone(ff_compilation_t *compilation, const char *name, const char *reason);

/* `after` is what LLVM's own passes made of `before`. */
void ff_compilation_audit(ff_compilation_t *compilation, const char *name, const ff_function_t *before,
                          const ff_function_t *after);

void ff_compilation_set_scratch(ff_compilation_t *compilation, const char *kernel, uint64_t bytes);
