/* From a module of device IR to its relocatable object, by a compile job for each unit. */
#pragma once

#include "client/session.h"
#include "compiler/tuning/tuning.h"

/* Threads may share it. */
typedef struct {
    ff_session_t *session;
    ff_compiler_t *compiler;
    ff_mode_t mode;
    ff_log_fn log;             /* hears of each unit; may be NULL */
    double verified;           /* the share of hits that are compiled again here, and compared */
    ff_log_fn warn;            /* hears of a difference */
    const ff_tuning_t *tuning; /* NULL not to tune */
    GHashTable
        *hit_entries; /* gets the names of the kernels that were hits; NULL if threads share the builder */
    _Atomic uint32_t hits;
    _Atomic uint32_t misses;
} ff_builder_t;

typedef struct {
    const char *name; /* for messages */
    GBytes *bitcode;
    char **options;     /* of clang -cc1 */
    const char *output; /* the units' objects are put beside it, so its folder should be a private one */
} ff_device_module_t;

/* Fails if a unit does, or if the compiler has anything to say of one. */
bool ff_build_module(ff_builder_t *builder, const ff_device_module_t *module, GError **error);

/* From FRAMEFOLD_VERIFY. */
double ff_share_to_verify(ff_log_fn warn);
