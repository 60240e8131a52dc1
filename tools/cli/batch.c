#include "tools/cli/batch.h"

#include <malloc.h>

enum {
    WINDOW_FILES = 4096, /* started and not yet reported */
    LOCAL_WINDOW_BYTES_PER_THREAD = 2 << 20,
    REMOTE_WINDOW_BYTES = 256 << 20,
};

typedef struct engine engine_t;

typedef struct {
    engine_t *engine;
    ff_task_t task;
    bool answered;
    bool finished; /* as the caller's thread knows */
} slot_t;

/* Only the caller's thread touches the window and the counts. */
struct engine {
    const ff_batch_t *batch;
    const ff_inputs_t *inputs;
    GThreadPool *pool;
    GAsyncQueue *finished;
    GQueue window; /* of slot_t, in input order */
    uint32_t started;
    uint32_t open_files; /* started and not yet finished */
    uint64_t open_bytes;
    GError *outage;
};

static void on_answers(G_GNUC_UNUSED ff_request_t *requests, G_GNUC_UNUSED size_t count, void *context) {
    slot_t *slot = context;
    slot->answered = true;
    g_thread_pool_push(slot->engine->pool, slot, NULL);
}

static void advance(void *data, void *context) {
    slot_t *slot = data;
    engine_t *engine = context;
    ff_task_t *task = &slot->task;
    if (slot->answered) {
        ff_task_finish(task);
        g_async_queue_push(engine->finished, slot);
    } else {
        ff_task_prepare(task, &engine->batch->plan);
        ff_client_submit(engine->batch->client, task->requests, FF_COUNT(task->requests), on_answers, slot);
    }
}

/* So a file that can be finished, and freed, goes before one that is yet to be read. */
static int in_input_order(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const slot_t *)a)->task.input < ((const slot_t *)b)->task.input ? -1 : 1;
}

static bool may_start_another(const engine_t *engine) {
    if (engine->outage || engine->started >= FF_COUNT(engine->inputs->files) ||
        engine->window.length == WINDOW_FILES)
        return false;
    const ff_batch_t *batch = engine->batch;
    uint64_t budget =
        batch->remote ? REMOTE_WINDOW_BYTES : (uint64_t)batch->threads * LOCAL_WINDOW_BYTES_PER_THREAD;
    return engine->open_files < batch->threads || engine->open_bytes < budget;
}

static void start_next(engine_t *engine) {
    const ff_input_t *input = &engine->inputs->files[engine->started++];
    slot_t *slot = g_new(slot_t, 1);
    *slot = (slot_t){.engine = engine, .task.input = input};
    engine->open_files++;
    engine->open_bytes += input->size;
    g_queue_push_tail(&engine->window, slot);
    g_thread_pool_push(engine->pool, slot, NULL);
}

static void await_any(engine_t *engine) {
    slot_t *slot = g_async_queue_pop(engine->finished);
    slot->finished = true;
    engine->open_files--;
    engine->open_bytes -= slot->task.input->size;
    if (slot->task.outage && !engine->outage)
        engine->outage = g_error_copy(slot->task.outage);
}

static void report_finished(engine_t *engine) {
    slot_t *slot = NULL;
    while ((slot = g_queue_peek_head(&engine->window)) && slot->finished) {
        if (!slot->task.outage)
            engine->batch->on_file(slot->task.input, slot->task.records, engine->batch->context);
        ff_task_clear(&slot->task);
        g_free(g_queue_pop_head(&engine->window));
    }
}

/* Each file takes and frees megabytes. By default glibc hands them back, and the next file faults them in. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 64 << 20);
}

bool ff_batch_run(const ff_batch_t *batch, const ff_inputs_t *inputs, GError **error) {
    keep_freed_memory();
    engine_t engine = {.batch = batch, .inputs = inputs, .finished = g_async_queue_new()};
    engine.pool = g_thread_pool_new(advance, &engine, (int)batch->threads, FALSE, NULL);
    g_thread_pool_set_sort_function(engine.pool, in_input_order, NULL);
    for (;;) {
        while (may_start_another(&engine))
            start_next(&engine);
        if (engine.open_files == 0)
            break;
        await_any(&engine);
        report_finished(&engine);
    }
    g_thread_pool_free(engine.pool, FALSE, TRUE);
    g_async_queue_unref(engine.finished);
    if (engine.outage)
        g_propagate_error(error, engine.outage);
    return !engine.outage;
}
