#include "worker/worker.h"

#include "broker/link.h"
#include "proto/compression.h"
#include "proto/limits.h"
#include "proto/threads.h"

#include <sched.h>
#include <stdatomic.h>

enum {
    JOBS_PER_THREAD = 2, /* one in hand and one waiting, which hides the way to the broker and back */
    COMPRESSION_LEVEL = 1,
    OVERTIME_SECONDS = 10, /* in which a long job that is past its limit should have ended */
};

G_STATIC_ASSERT(FF_MAX_CREDIT >= FF_MAX_WORKER_THREADS * JOBS_PER_THREAD);

/* As it came from the broker. */
typedef struct {
    uint64_t id;
    GBytes *data;
    bool is_compressed;
} input_t;

typedef struct {
    uint64_t id;
    ff_arena_t arena;
    const Framefold__Job *described;
    const ff_ability_t *ability;
    input_t inputs[FF_MAX_JOB_INPUTS];
    size_t input_count;
    uint32_t seconds;
    _Atomic int64_t started; /* 0 while it waits for a thread */
    atomic_bool is_cancelled;
    ff_ending_t ending;
    GBytes *outcome;
    GError *refusal;
} job_t;

struct ff_worker {
    ff_worker_options_t options; /* with the threads filled in */
    Framefold__Job announced[FF_MAX_ABILITIES];
    Framefold__Job *announcements[FF_MAX_ABILITIES];
    ff_link_t *link;
    GThread *link_thread;
    GAsyncQueue *waiting;  /* of job_t; the worker itself tells a job thread to end */
    GAsyncQueue *finished; /* of job_t */
    atomic_bool stopping;

    /* The link thread's own. */
    GHashTable *jobs;       /* of this session, by id */
    GHashTable *inputs;     /* likewise */
    GPtrArray *job_threads; /* not a GThreadPool, whose shared threads would be missing after a fork() */
    bool has_warned;
    int64_t last_busy;
    GError *refusal;
};

static void destroy_input(void *input) {
    g_bytes_unref(((input_t *)input)->data);
    g_free(input);
}

static void destroy_job(void *data) {
    job_t *job = data;
    for (size_t i = 0; i < job->input_count; i++)
        g_bytes_unref(job->inputs[i].data);
    ff_arena_clear(&job->arena);
    g_bytes_unref(job->outcome);
    g_clear_error(&job->refusal);
    g_free(job);
}

static void compute(job_t *job) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (const input_t *input = job->inputs; input < job->inputs + job->input_count && !job->refusal; input++)
        g_ptr_array_add(inputs, input->is_compressed ? ff_zstd_expand(input->data, &job->refusal)
                                                     : g_bytes_ref(input->data));
    g_autoptr(GBytes) parameters =
        g_bytes_new(job->described->parameters.data, job->described->parameters.len);
    ff_attempt_t attempt = {parameters,   (GBytes **)inputs->pdata, inputs->len,
                            job->seconds, &job->is_cancelled,       false};
    g_autoptr(GBytes) outcome =
        job->refusal ? NULL : job->ability->run(job->ability->context, &attempt, &job->refusal);
    if (!outcome)
        return;
    g_autoptr(GBytes) compressed = ff_zstd_compress(outcome, COMPRESSION_LEVEL);
    if (g_bytes_get_size(compressed) > FF_MAX_BODY_BYTES) {
        g_set_error(&job->refusal, FF_ERROR, FF_ERROR_INPUT, "the outcome is too large to send");
        return;
    }
    job->outcome = g_steal_pointer(&compressed);
    job->ending = attempt.has_failed ? FF_ENDING_FAILED : FF_ENDING_COMPUTED;
}

static void *run_jobs(void *data) {
    ff_worker_t *worker = data;
    for (job_t *job; (void *)(job = g_async_queue_pop(worker->waiting)) != worker;) {
        job->started = g_get_monotonic_time();
        if (!job->is_cancelled)
            compute(job);
        g_async_queue_push(worker->finished, job);
        ff_link_wake(worker->link);
    }
    return NULL;
}

static const ff_ability_t *find_ability(const ff_worker_t *worker, const Framefold__Job *job) {
    for (size_t i = 0; job && i < worker->options.ability_count; i++) {
        const ff_ability_t *ability = &worker->options.abilities[i];
        if (g_str_equal(ability->kind, job->kind) && g_str_equal(ability->tool, job->tool))
            return ability;
    }
    return NULL;
}

static bool take_job(ff_worker_t *worker, const Framefold__Header *header) {
    job_t *job = g_new(job_t, 1);
    *job = (job_t){.id = header->id, .seconds = header->seconds, .ending = FF_ENDING_DECLINED};
    job->described = ff_message_unpack_data(&job->arena, &framefold__job__descriptor, header->job);
    job->ability = find_ability(worker, job->described);
    for (size_t i = 0; i < header->n_inputs; i++) {
        const input_t *input = g_hash_table_lookup(worker->inputs, &header->inputs[i]);
        if (input)
            job->inputs[job->input_count++] =
                (input_t){input->id, g_bytes_ref(input->data), input->is_compressed};
    }
    if (!job->ability || job->input_count != header->n_inputs ||
        g_hash_table_contains(worker->jobs, &job->id)) {
        destroy_job(job);
        return false;
    }
    g_hash_table_insert(worker->jobs, &job->id, job);
    g_async_queue_push(worker->waiting, job);
    if (worker->job_threads->len < MIN(g_hash_table_size(worker->jobs), worker->options.threads))
        g_ptr_array_add(worker->job_threads, g_thread_new("ff-job", run_jobs, worker));
    return true;
}

static void take_input(ff_worker_t *worker, const ff_message_t *message) {
    input_t *input = g_new(input_t, 1);
    *input = (input_t){message->header.id, g_bytes_ref(message->payload), message->header.compressed};
    g_hash_table_replace(worker->inputs, &input->id, input);
}

static void cancel(G_GNUC_UNUSED void *id, void *job, G_GNUC_UNUSED void *context) {
    if (job) /* its result may be on its way */
        ((job_t *)job)->is_cancelled = true;
}

static bool on_message(void *owner, const ff_message_t *message) {
    ff_worker_t *worker = owner;
    switch (message->command) {
    case FF_COMMAND_WELCOME:
        ff_log(worker->options.log, "joined the broker at %s", ff_link_endpoint(worker->link));
        worker->has_warned = false;
        return true;
    case FF_COMMAND_INPUT:
        take_input(worker, message);
        return true;
    case FF_COMMAND_FORGET:
        return g_hash_table_remove(worker->inputs, &message->header.id);
    case FF_COMMAND_JOB:
        return take_job(worker, &message->header);
    case FF_COMMAND_CANCEL:
        cancel(NULL, g_hash_table_lookup(worker->jobs, &message->header.id), NULL);
        return true;
    default:
        return false;
    }
}

/* The broker has taken back all that we held. */
static void forget_session(ff_worker_t *worker) {
    g_hash_table_foreach(worker->jobs, cancel, NULL);
    g_hash_table_remove_all(worker->jobs);
    g_hash_table_remove_all(worker->inputs);
}

static void on_end(void *owner, ff_link_end_t how, const char *reason) {
    ff_worker_t *worker = owner;
    forget_session(worker);
    if (how == FF_LINK_REFUSED) {
        g_set_error_literal(&worker->refusal, FF_ERROR, FF_ERROR_UNAVAILABLE, reason);
        worker->stopping = true;
    } else if (!worker->has_warned) {
        ff_log(worker->options.log, "%s; waiting for it", reason);
        worker->has_warned = true;
    }
}

/* Not a job that waits for a thread, which may be stuck. */
static void renew(G_GNUC_UNUSED void *id, void *value, void *link) {
    const job_t *job = value;
    int64_t elapsed = (g_get_monotonic_time() - job->started) / G_TIME_SPAN_SECOND;
    ff_message_t message = ff_message(FF_COMMAND_RENEW);
    message.header.id = job->id;
    if (job->seconds > 0 && job->started > 0 && elapsed < (int64_t)job->seconds + OVERTIME_SECONDS)
        ff_link_send(link, &message);
}

static void on_beat(void *owner) {
    ff_worker_t *worker = owner;
    g_hash_table_foreach(worker->jobs, renew, worker->link);
    uint32_t limit = worker->options.idle_seconds;
    if (limit > 0 && g_hash_table_size(worker->jobs) == 0 &&
        g_get_monotonic_time() - worker->last_busy >= limit * G_TIME_SPAN_SECOND) {
        ff_log(worker->options.log, "stopping after %u s without a job", limit);
        worker->stopping = true;
    }
}

static void send_results(ff_worker_t *worker) {
    for (job_t *job; (job = g_async_queue_try_pop(worker->finished)); destroy_job(job)) {
        worker->last_busy = g_get_monotonic_time();
        if (g_hash_table_lookup(worker->jobs, &job->id) != job)
            continue;
        g_hash_table_remove(worker->jobs, &job->id);
        ff_message_t message = ff_message(FF_COMMAND_RESULT);
        message.header.id = job->id;
        message.header.ending = job->ending;
        message.header.text = job->refusal ? job->refusal->message : "";
        message.payload = job->outcome;
        ff_link_send(worker->link, &message);
    }
}

static void *run_link(void *data) {
    ff_worker_t *worker = data;
    while (!worker->stopping) {
        ff_link_step(worker->link);
        send_results(worker);
    }
    forget_session(worker);
    ff_link_close(worker->link);
    return NULL;
}

/* GLib 2.74 counts the machine's processors, whatever taskset or a container's cpuset allows. */
uint32_t ff_worker_default_threads(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) /* the machine has more than a set holds */
        return FF_MAX_WORKER_THREADS;
    return MIN(CPU_COUNT(&allowed), FF_MAX_WORKER_THREADS);
}

static ff_message_t hello_of(ff_worker_t *worker) {
    ff_message_t hello = ff_message(FF_COMMAND_WORKER_HELLO);
    hello.header.credit = worker->options.threads * JOBS_PER_THREAD;
    hello.header.abilities = worker->announcements;
    for (size_t i = 0; i < worker->options.ability_count; i++) {
        Framefold__Job *announced = hello.header.abilities[hello.header.n_abilities++] =
            &worker->announced[i];
        framefold__job__init(announced);
        announced->kind = (char *)worker->options.abilities[i].kind;
        announced->tool = (char *)worker->options.abilities[i].tool;
    }
    return hello;
}

ff_worker_t *ff_worker_new(const ff_worker_options_t *options, GError **error) {
    if (options->threads > FF_MAX_WORKER_THREADS || options->ability_count > FF_MAX_ABILITIES) {
        g_set_error(error, FF_ERROR, FF_ERROR_USAGE, "a worker has at most %d threads and %d tools",
                    FF_MAX_WORKER_THREADS, FF_MAX_ABILITIES);
        return NULL;
    }
    ff_worker_t *worker = g_new0(ff_worker_t, 1);
    worker->options = *options;
    worker->last_busy = g_get_monotonic_time();
    worker->options.threads =
        ff_threads_that_fit(options->threads ? options->threads : ff_worker_default_threads());
    ff_message_t hello = hello_of(worker);
    worker->link = ff_link_new(options->endpoint, &options->keys, &hello,
                               (ff_link_handlers_t){on_message, on_end, on_beat}, worker, error);
    if (!worker->link) {
        g_free(worker);
        return NULL;
    }
    worker->job_threads = g_ptr_array_new();
    worker->waiting = g_async_queue_new();
    worker->finished = g_async_queue_new_full(destroy_job);
    worker->jobs = g_hash_table_new(g_int64_hash, g_int64_equal);
    worker->inputs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, destroy_input);
    worker->link_thread = g_thread_new("ff-worker", run_link, worker);
    return worker;
}

void ff_worker_stop(ff_worker_t *worker) {
    worker->stopping = true;
    ff_link_wake(worker->link);
}

bool ff_worker_wait(ff_worker_t *worker, GError **error) {
    if (worker->link_thread)
        g_thread_join(g_steal_pointer(&worker->link_thread));
    if (worker->refusal)
        g_propagate_error(error, g_error_copy(worker->refusal));
    return !worker->refusal;
}

void ff_worker_destroy(ff_worker_t *worker) {
    if (!worker)
        return;
    ff_worker_stop(worker);
    ff_worker_wait(worker, NULL);
    for (guint i = 0; i < worker->job_threads->len; i++)
        g_async_queue_push(worker->waiting, worker);
    for (guint i = 0; i < worker->job_threads->len; i++)
        g_thread_join(worker->job_threads->pdata[i]);
    g_ptr_array_unref(worker->job_threads);
    g_async_queue_unref(worker->waiting);
    g_hash_table_unref(worker->jobs);
    g_hash_table_unref(worker->inputs);
    g_async_queue_unref(worker->finished);
    ff_link_destroy(worker->link);
    g_clear_error(&worker->refusal);
    g_free(worker);
}
