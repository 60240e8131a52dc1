/* Threads within the limits of the process. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The lesser of `ulimit -v` and `ulimit -d`, in bytes; UINT64_MAX if there is neither. */
uint64_t ff_address_space(void);

/* `wanted`, or fewer if that space is small; at least 1. */
uint32_t ff_threads_that_fit(uint32_t wanted);

/* A pool of as many as fit. A thread that cannot start is fatal, as with g_thread_new(). GLib's own pool
 * would wait for ever. */
GThreadPool *ff_pool_new(GFunc work, void *context, uint32_t wanted);
