#include "client/run/batch.h"

#include <malloc.h>

enum {
    WINDOW_FILES = 4096, /* started and not yet reported */
    LOCAL_WINDOW_BYTES_PER_THREAD = 2 << 20,
    BYTES_PER_THREAD_BETWEEN_TRIMS = 96 << 20,
    REMOTE_WINDOW_BYTES = 256 << 20,
    OUTLIER_BYTES = 1 << 20, /* no smaller file can hold up the end of a run */
    OUTLIER_SHARE = 16,      /* a file is an outlier if this many of it are more than a thread's share */
};

typedef struct engine engine_t;

typedef struct {
    engine_t *engine;
    ff_task_t task;
    uint32_t sequence; /* in which files were started */
    bool answered;
    bool finished; /* as the caller's thread knows */
} slot_t;

/* Only the caller's thread touches the window and the counts. */
struct engine {
    const ff_batch_t *batch;
    const ff_inputs_t *inputs;
    GThreadPool *pool;
    GAsyncQueue *finished;
    slot_t **slots;      /* by input; NULL until it is started */
    uint32_t started;    /* how many files */
    uint32_t next;       /* all inputs before this have been started */
    uint32_t reported;   /* and all before this have been reported */
    GQueue outliers;     /* of ff_input_t, largest first; they start before all others */
    uint32_t open_files; /* started and not yet finished */
    uint64_t open_bytes;
    uint64_t bytes_since_trim;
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
    if (!slot->answered) {
        ff_task_prepare(task);
    } else if (ff_task_finish(task)) {
        g_async_queue_push(engine->finished, slot);
        return;
    }
    ff_session_submit(engine->batch->session, task->requests, FF_COUNT(task->requests), on_answers, slot);
}

/* So a file that can be finished, and freed, goes before one that is yet to be read. */
static int in_starting_order(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const slot_t *)a)->sequence < ((const slot_t *)b)->sequence ? -1 : 1;
}

static int largest_first(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const ff_input_t *)a)->size > ((const ff_input_t *)b)->size ? -1 : 1;
}

/* A large file that started last would keep one thread busy long after the others. */
static void find_outliers(engine_t *engine) {
    uint64_t share = engine->inputs->bytes / engine->batch->threads;
    FF_EACH (input, engine->inputs->files) {
        if (input->size > MAX(OUTLIER_BYTES, share / OUTLIER_SHARE))
            g_queue_insert_sorted(&engine->outliers, (void *)input, largest_first, NULL);
    }
}

static bool may_start_another(const engine_t *engine) {
    if (engine->outage || engine->started >= FF_COUNT(engine->inputs->files) ||
        engine->next >= engine->reported + WINDOW_FILES)
        return false;
    const ff_batch_t *batch = engine->batch;
    uint64_t budget =
        batch->remote ? REMOTE_WINDOW_BYTES : (uint64_t)batch->threads * LOCAL_WINDOW_BYTES_PER_THREAD;
    return engine->open_files < batch->threads || engine->open_bytes < budget;
}

static const ff_input_t *next_input(engine_t *engine) {
    if (engine->outliers.length > 0)
        return g_queue_pop_head(&engine->outliers);
    while (engine->slots[engine->next] || engine->next < engine->reported)
        engine->next++;
    return &engine->inputs->files[engine->next++];
}

static void start_next(engine_t *engine) {
    const ff_input_t *input = next_input(engine);
    slot_t *slot = g_new(slot_t, 1);
    *slot = (slot_t){.engine = engine, .task = {input, &engine->batch->plan}, .sequence = engine->started++};
    engine->open_files++;
    engine->open_bytes += input->size;
    engine->slots[input - engine->inputs->files] = slot;
    g_thread_pool_push(engine->pool, slot, NULL);
}

/* Sooner or later each thread's heap meets the largest file, and would stay as large for the rest of the run.
 */
static void trim_now_and_then(engine_t *engine, uint64_t finished_bytes) {
    engine->bytes_since_trim += finished_bytes;
    if (engine->bytes_since_trim < (uint64_t)engine->batch->threads * BYTES_PER_THREAD_BETWEEN_TRIMS)
        return;
    engine->bytes_since_trim = 0;
    malloc_trim(0);
}

static void await_any(engine_t *engine) {
    slot_t *slot = g_async_queue_pop(engine->finished);
    slot->finished = true;
    engine->open_files--;
    engine->open_bytes -= slot->task.input->size;
    trim_now_and_then(engine, slot->task.input->size);
    if (slot->task.outage && !engine->outage)
        engine->outage = g_error_copy(slot->task.outage);
}

static void report_next(engine_t *engine) {
    g_autofree slot_t *slot = g_steal_pointer(&engine->slots[engine->reported++]);
    if (!slot)
        return;
    if (!slot->task.outage)
        engine->batch->on_task(&slot->task, engine->batch->context);
    ff_task_clear(&slot->task);
}

static void report_finished(engine_t *engine) {
    while (engine->slots[engine->reported] && engine->slots[engine->reported]->finished)
        report_next(engine);
}

/* Each file takes and frees megabytes. By default glibc hands them all back, and the next file faults them
 * in. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 24 << 20);
    mallopt(M_TOP_PAD, 16 << 20);
}

bool ff_batch_run(const ff_batch_t *batch, const ff_inputs_t *inputs, GError **error) {
    keep_freed_memory();
    g_autofree slot_t **slots = g_new0(slot_t *, FF_COUNT(inputs->files) + 1);
    engine_t engine = {.batch = batch, .inputs = inputs, .slots = slots, .finished = g_async_queue_new()};
    engine.pool = g_thread_pool_new(advance, &engine, (int)batch->threads, FALSE, NULL);
    g_thread_pool_set_sort_function(engine.pool, in_starting_order, NULL);
    find_outliers(&engine);
    for (;;) {
        while (may_start_another(&engine))
            start_next(&engine);
        if (engine.open_files == 0)
            break;
        await_any(&engine);
        report_finished(&engine);
    }
    /* An outage leaves gaps. */
    while (engine.reported < FF_COUNT(inputs->files))
        report_next(&engine);
    g_queue_clear(&engine.outliers);
    g_thread_pool_free(engine.pool, FALSE, TRUE);
    g_async_queue_unref(engine.finished);
    if (engine.outage)
        g_propagate_error(error, engine.outage);
    return !engine.outage;
}
