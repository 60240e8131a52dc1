/* What clang's driver would run for a command, as it tells with -###. */
#pragma once

#include "compiler/launcher/counters.h"
#include "proto/error.h"

/* The domain of an error whose code is the ff_counter_t for which a command is passed through. */
#define FF_PASS_THROUGH g_quark_from_static_string("framefold-pass-through")
#define FF_REFUSE(error, reason, ...) (g_set_error(error, FF_PASS_THROUGH, reason, __VA_ARGS__), false)

typedef struct {
    char **words;
    char **output;       /* the word that names it */
    size_t prefix;       /* the length of what stands before the name in that word */
    bool is_compiler;    /* clang -cc1 */
    bool is_device;      /* and it makes an AMDGPU object */
    char **unit_options; /* of a device step, once it is prepared */
} ff_step_t;

/* Declare it as `g_auto(ff_steps_t) steps = {0}`. */
typedef struct {
    ff_step_t
        *list; /* stb_ds array. The last makes the command's output, and the others write in the folder */
    GString *messages;    /* at first the driver's own */
    const char *compiler; /* of the first device step */
} ff_steps_t;

/* Fails, with FF_PASS_THROUGH, unless there is a device step and every step is understood. */
bool ff_steps_read(char **command, const char *folder, ff_steps_t *steps, GError **error);

/* The word after the last `option`, or NULL. */
char **ff_step_value(const ff_step_t *step, const char *option);

void ff_steps_clear(ff_steps_t *steps);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_steps_t, ff_steps_clear)
