#include "cli/in_order.h"

#include <glib.h>
#include <stdbool.h>

enum {
    WINDOW_PER_THREAD = 64,
};

typedef struct {
    uint32_t index;
    void *outcome;
    GAsyncQueue *done;
    bool is_done; /* as the caller's thread knows */
} item_t;

static void work(void *data, void *context) {
    item_t *item = data;
    const ff_in_order_t *items = context;
    item->outcome = items->work(item->index, items->context);
    g_async_queue_push(item->done, item);
}

void ff_in_order_run(const ff_in_order_t *items) {
    uint32_t window = items->threads * WINDOW_PER_THREAD;
    g_autofree item_t *ring = g_new0(item_t, window);
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    GThreadPool *pool = g_thread_pool_new(work, (void *)items, (int)items->threads, FALSE, NULL);
    for (uint32_t taken = 0, started = 0; taken < items->count; taken++) {
        for (; started < items->count && started - taken < window; started++) {
            ring[started % window] = (item_t){.index = started, .done = done};
            g_thread_pool_push(pool, &ring[started % window], NULL);
        }
        while (!ring[taken % window].is_done)
            ((item_t *)g_async_queue_pop(done))->is_done = true;
        items->take(taken, ring[taken % window].outcome, items->context);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
}
