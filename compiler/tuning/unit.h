/* A unit that is being tuned: its settings, and the means to compile it again. */
#pragma once

#include "broker/log.h"
#include "worker/compile/compiler.h"

/* How a list of options names our plugin. */
#define FF_TUNING_PLUGIN "-framefold-plugin"

enum {
    FF_DEFAULT_TUNING_EFFORT = 21,
};

/* What the user has decided for a kernel. */
typedef struct {
    bool is_excluded;
    const char *pinned; /* options with a space between them, or NULL */
} ff_tuning_rule_t;

typedef struct {
    uint32_t effort; /* the most candidates for one unit */
    bool allows_more_accesses;
    ff_tuning_rule_t (*rule_for)(const char *symbol, const void *context);
    const void *context;
} ff_tuning_t;

/* A compile job that may lose. */
typedef struct {
    GBytes *module;
    char **options;
    GBytes *output; /* NULL if the compiler failed, or had a message */
} ff_trial_t;

typedef struct {
    const ff_tuning_t *settings;
    const ff_compiler_t *compiler;
    const char *name; /* for messages */
    GBytes *module;
    char **options; /* of clang -cc1, with which `plain` was made */
    GBytes *plain;
    /* Runs them side by side. It fails only if one of them could not be brought to an end. */
    bool (*run)(ff_trial_t *trials, size_t count, void *context, GError **error);
    void *context;
    ff_log_fn log;
    ff_log_fn warn;
} ff_tuned_unit_t;
