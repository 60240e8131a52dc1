/* Runs `framefold record`, which does all that can block or crash: the store, the broker and the files.
 * Whatever the child does, the caller gets no SIGPIPE and goes on soon after the deadline. */
#pragma once

#include <glib.h>

/* The caller frees both. */
typedef struct {
    char *output; /* all that it printed, on either stream */
    char *ending; /* how it ended, as the cause of whatever it has left undone */
} ff_child_reply_t;

/* `deadline` is by g_get_monotonic_time(). The child is then killed. */
ff_child_reply_t ff_child_run(GBytes *input, int64_t deadline);
