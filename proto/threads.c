#include "proto/threads.h"

#include <sys/resource.h>

enum {
    BYTES_PER_THREAD = 128 << 20, /* its stack and its work, and its share of all else */
};

uint64_t ff_address_space(void) {
    struct rlimit all = {.rlim_cur = RLIM_INFINITY};
    struct rlimit data = all;
    getrlimit(RLIMIT_AS, &all);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(all.rlim_cur, data.rlim_cur);
}

uint32_t ff_threads_that_fit(uint32_t wanted) {
    uint64_t most = ff_address_space() / BYTES_PER_THREAD;
    return (uint32_t)MAX(MIN(wanted, most), 1);
}

GThreadPool *ff_pool_new(GFunc work, void *context, uint32_t wanted) {
    GError *error = NULL;
    GThreadPool *pool = g_thread_pool_new(work, context, (int)ff_threads_that_fit(wanted), TRUE, &error);
    if (error)
        g_error("%s", error->message);
    return pool;
}
