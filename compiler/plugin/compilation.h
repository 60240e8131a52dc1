/* The plugin's work on one module, without LLVM's types. Nothing here fails: what goes wrong becomes one
 * warning for each function that is left alone, and one for the module about its label and capture.
 *
 * A compilation belongs to one thread. */
#pragma once

#include "compiler/plugin/settings.h"
#include "proto/function.h"

typedef struct ff_compilation ff_compilation_t;

/* `path` is the module's identifier. */
ff_compilation_t *ff_compilation_new(const char *path, const ff_plugin_settings_t *settings);

/* Writes the label and the capture, and frees the compilation. */
void ff_compilation_finish(ff_compilation_t *compilation);

/* For a function whose rewrite is not proved, or cannot be made. */
void ff_compilation_leave_alone(ff_compilation_t *compilation, const char *name, const char *reason);

/* Records, reports or audits one stage of a function, as the settings ask. `after` is what LLVM's passes and,
 * in mode `apply`, ours have made of `before`. `variables` name the objects of `before`, or are NULL. */
void ff_compilation_watch(ff_compilation_t *compilation, const char *name, const ff_function_t *before,
                          const ff_function_t *after, GBytes *variables);

/* For the stage just watched: what follows the GPU in the function's target ID, such as ":xnack-". */
void ff_compilation_set_target_features(ff_compilation_t *compilation, const char *name,
                                        const char *features);

void ff_compilation_set_scratch(ff_compilation_t *compilation, const char *kernel, uint64_t bytes,
                                bool is_dynamic);
