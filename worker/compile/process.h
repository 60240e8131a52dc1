/* Runs a program as a filter, within limits. No shell is involved. */
#pragma once

#include "proto/error.h"
#include "worker/compile/slots.h"

enum {
    FF_UNLIMITED_SECONDS = 7 * 24 * 3600,
    FF_KEPT_MESSAGE_BYTES = 16 << 20, /* past these, its messages are dropped */
};

/* Declare it as `g_auto(ff_process_t) process = {...}`. Only the command and the seconds are needed. */
typedef struct {
    char **command;
    char **environment; /* NULL for ours */
    const char *folder; /* likewise */
    GBytes *input;
    uint32_t seconds;
    uint32_t cpu_seconds;
    uint64_t memory_bytes;
    const atomic_bool *is_cancelled;
    ff_slots_t *slots; /* it waits for one of these first, which does not count as its time */

    /* What came of it. */
    GBytes *output; /* only if it succeeded */
    GString *messages;
    bool has_refused; /* it ended with status 1, as a compiler does for bad input */
    bool has_crashed; /* by a fault of its own, or at the end of its CPU seconds */
    bool has_timed_out;
} ff_process_t;

/* A failure's message is one line: the program's own complaint, or how it ended. It and its children are
 * killed when its time is up or it is cancelled, and it dies with us. */
bool ff_process_run(ff_process_t *process, GError **error);

void ff_process_clear(ff_process_t *process);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_process_t, ff_process_clear)
