#include "client/run/in_order.h"

#include "proto/threads.h"

#include <malloc.h>

enum {
    WINDOW_ITEMS = 4096, /* started and not yet handed back */
    LOCAL_WINDOW_BYTES_PER_THREAD = 2 << 20,
    BYTES_PER_THREAD_BETWEEN_TRIMS = 96 << 20,
    REMOTE_WINDOW_BYTES = 256 << 20,
    OUTLIER_BYTES = 1 << 20, /* no smaller item can hold up the end of a run */
    OUTLIER_SHARE = 16,      /* an item is an outlier if this many of it are more than a thread's share */
};

typedef struct engine engine_t;

typedef struct {
    engine_t *engine; /* NULL until it is started */
    uint64_t size;
    void *state;
    uint32_t sequence; /* in which items were started */
    bool finished;     /* as the caller's thread knows */
} item_t;

/* Only the caller's thread touches the window and the counts. */
struct engine {
    const ff_in_order_t *work;
    GThreadPool *pool;
    GAsyncQueue *finished;
    item_t *items;
    uint32_t started;    /* how many */
    uint32_t next;       /* all items before this have been started */
    uint32_t taken;      /* and all before this have been handed back */
    GQueue outliers;     /* largest first; they start before all others */
    uint32_t open_items; /* started and not yet finished */
    uint64_t open_bytes;
    uint64_t bytes_since_trim;
    bool is_stopping;
};

static void on_answers(G_GNUC_UNUSED ff_request_t *requests, G_GNUC_UNUSED size_t count, void *item) {
    g_thread_pool_push(((item_t *)item)->engine->pool, item, NULL);
}

static void advance(void *data, void *context) {
    item_t *item = data;
    engine_t *engine = context;
    const ff_in_order_t *work = engine->work;
    ff_request_t *requests = work->step(item - engine->items, &item->state, work->context);
    if (requests)
        ff_session_submit(work->session, requests, FF_COUNT(requests), on_answers, item);
    else
        g_async_queue_push(engine->finished, item);
}

/* So an item that can be finished, and freed, goes before one that is yet to be read. */
static int in_starting_order(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const item_t *)a)->sequence < ((const item_t *)b)->sequence ? -1 : 1;
}

static int largest_first(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const item_t *)a)->size >= ((const item_t *)b)->size ? -1 : 1;
}

/* A large item that started last would keep one thread busy long after the others. */
static void find_outliers(engine_t *engine) {
    const ff_in_order_t *work = engine->work;
    uint64_t total = 0;
    for (uint32_t i = 0; i < work->count; i++)
        total += engine->items[i].size = work->size(i, work->context);
    for (uint32_t i = 0; i < work->count; i++)
        if (engine->items[i].size > MAX(OUTLIER_BYTES, total / work->threads / OUTLIER_SHARE))
            g_queue_insert_sorted(&engine->outliers, &engine->items[i], largest_first, NULL);
}

static bool may_start_another(const engine_t *engine) {
    const ff_in_order_t *work = engine->work;
    if (engine->is_stopping || engine->started == work->count || engine->next >= engine->taken + WINDOW_ITEMS)
        return false;
    uint64_t budget =
        work->is_remote ? REMOTE_WINDOW_BYTES : (uint64_t)work->threads * LOCAL_WINDOW_BYTES_PER_THREAD;
    return engine->open_items < work->threads || engine->open_bytes < budget;
}

static void start_next(engine_t *engine) {
    item_t *item = g_queue_pop_head(&engine->outliers);
    while (!item || item->engine)
        item = &engine->items[engine->next++];
    item->engine = engine;
    item->sequence = engine->started++;
    engine->open_items++;
    engine->open_bytes += item->size;
    g_thread_pool_push(engine->pool, item, NULL);
}

/* Sooner or later each thread's heap meets the largest item, and would stay as large for the rest of the run.
 */
static void trim_now_and_then(engine_t *engine, uint64_t finished_bytes) {
    engine->bytes_since_trim += finished_bytes;
    if (engine->bytes_since_trim < (uint64_t)engine->work->threads * BYTES_PER_THREAD_BETWEEN_TRIMS)
        return;
    engine->bytes_since_trim = 0;
    malloc_trim(0);
}

static void await_any(engine_t *engine) {
    item_t *item = g_async_queue_pop(engine->finished);
    item->finished = true;
    engine->open_items--;
    engine->open_bytes -= item->size;
    trim_now_and_then(engine, item->size);
}

static void take_next(engine_t *engine) {
    uint32_t index = engine->taken++;
    if (engine->items[index].finished)
        engine->is_stopping |= !engine->work->take(index, engine->items[index].state, engine->work->context);
}

/* Each file takes and frees megabytes. By default glibc hands them all back, and the next file faults them
 * in. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 24 << 20);
    mallopt(M_TOP_PAD, 16 << 20);
}

void ff_in_order_run(const ff_in_order_t *items) {
    keep_freed_memory();
    engine_t engine = {
        .work = items, .items = g_new0(item_t, items->count + 1), .finished = g_async_queue_new()};
    engine.pool = ff_pool_new(advance, &engine, MIN(items->threads, items->count));
    g_thread_pool_set_sort_function(engine.pool, in_starting_order, NULL);
    find_outliers(&engine);
    for (;;) {
        while (may_start_another(&engine))
            start_next(&engine);
        if (engine.open_items == 0)
            break;
        await_any(&engine);
        while (engine.items[engine.taken].finished)
            take_next(&engine);
    }
    while (engine.taken < items->count) /* stopping leaves gaps */
        take_next(&engine);
    g_queue_clear(&engine.outliers);
    g_thread_pool_free(engine.pool, FALSE, TRUE);
    g_async_queue_unref(engine.finished);
    g_free(engine.items);
}
