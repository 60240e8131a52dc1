#include "worker/worker.h"

#include "broker/link.h"
#include "proto/limits.h"

#include <sched.h>
#include <stdatomic.h>

enum {
    JOBS_PER_THREAD = 2, /* one in hand and one waiting, which hides the way to the broker and back */
};

G_STATIC_ASSERT(FF_MAX_CREDIT >= FF_MAX_WORKER_THREADS * JOBS_PER_THREAD);

typedef struct {
    uint64_t id;
    uint64_t session;
    ff_recipe_t recipe;
    GBytes *body;
    GBytes *result;
} job_t;

struct ff_worker {
    ff_job_fn run_job;
    ff_log_fn log;
    uint32_t thread_limit;
    ff_link_t *link;
    GThread *link_thread;
    GAsyncQueue *waiting;  /* of job_t; the worker itself tells a job thread to end */
    GAsyncQueue *finished; /* of job_t */
    atomic_bool stopping;
    atomic_uint_fast64_t session; /* the broker has taken back the jobs of earlier ones */

    /* The link thread's own. */
    GPtrArray *job_threads;
    size_t held; /* jobs that have not come out of `finished` */
    bool complained;
    GError *refusal;
};

static void destroy_job(void *data) {
    job_t *job = data;
    g_bytes_unref(job->body);
    g_bytes_unref(job->result);
    g_free(job);
}

static GBytes *compute(const ff_worker_t *worker, const job_t *job) {
    g_autoptr(ff_result_t) result = worker->run_job(job->body, job->recipe);
    g_autoptr(GBytes) encoded = ff_result_encode(result);
    /* The broker would drop an oversized frame without a word. */
    if (g_bytes_get_size(encoded) > FF_MAX_BODY_BYTES)
        return ff_result_encode_failure("the result is too large to send");
    return g_steal_pointer(&encoded);
}

static void *run_jobs(void *data) {
    ff_worker_t *worker = data;
    for (job_t *job; (void *)(job = g_async_queue_pop(worker->waiting)) != worker;) {
        if (job->session == worker->session)
            job->result = compute(worker, job);
        g_async_queue_push(worker->finished, job);
        ff_link_wake(worker->link);
    }
    return NULL;
}

static void take_job(ff_worker_t *worker, const ff_message_t *message) {
    job_t *job = g_new(job_t, 1);
    *job = (job_t){.id = message->header.id,
                   .session = worker->session,
                   .recipe = ff_recipe_from_message(message->header.recipe),
                   .body = g_bytes_ref(message->payload)};
    g_async_queue_push(worker->waiting, job);
    worker->held++;
    if (worker->job_threads->len < MIN(worker->held, worker->thread_limit))
        g_ptr_array_add(worker->job_threads, g_thread_new("ff-job", run_jobs, worker));
}

static bool on_message(void *owner, const ff_message_t *message) {
    ff_worker_t *worker = owner;
    if (message->command == FF_COMMAND_WELCOME) {
        ff_log(worker->log, "joined the broker at %s", ff_link_endpoint(worker->link));
        worker->complained = false;
        return true;
    }
    if (message->command != FF_COMMAND_JOB)
        return false;
    take_job(worker, message);
    return true;
}

static void on_end(void *owner, ff_link_end_t how, const char *reason) {
    ff_worker_t *worker = owner;
    worker->session++;
    if (how == FF_LINK_REFUSED) {
        g_set_error_literal(&worker->refusal, FF_ERROR, FF_ERROR_UNAVAILABLE, reason);
        worker->stopping = true;
    } else if (!worker->complained) {
        ff_log(worker->log, "%s; waiting for it", reason);
        worker->complained = true;
    }
}

static void send_results(ff_worker_t *worker) {
    for (job_t *job; (job = g_async_queue_try_pop(worker->finished));) {
        ff_message_t message = ff_message(FF_COMMAND_RESULT);
        message.header.id = job->id;
        message.payload = job->result;
        if (job->session == worker->session)
            ff_link_send(worker->link, &message);
        destroy_job(job);
        worker->held--;
    }
}

static void *converse(void *data) {
    ff_worker_t *worker = data;
    while (!worker->stopping) {
        ff_link_step(worker->link);
        send_results(worker);
    }
    worker->session++;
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

ff_worker_t *ff_worker_new(const ff_worker_options_t *options, GError **error) {
    if (options->threads > FF_MAX_WORKER_THREADS) {
        g_set_error(error, FF_ERROR, FF_ERROR_USAGE, "a worker has at most %d threads, not %u",
                    FF_MAX_WORKER_THREADS, options->threads);
        return NULL;
    }
    ff_worker_t *worker = g_new0(ff_worker_t, 1);
    worker->run_job = options->run_job;
    worker->log = options->log;
    worker->thread_limit = options->threads ? options->threads : ff_worker_default_threads();
    worker->link = ff_link_new(options->endpoint, &options->keys, FF_COMMAND_WORKER_HELLO,
                               worker->thread_limit * JOBS_PER_THREAD,
                               (ff_link_handlers_t){on_message, on_end}, worker, error);
    if (!worker->link) {
        g_free(worker);
        return NULL;
    }
    worker->waiting = g_async_queue_new();
    worker->finished = g_async_queue_new_full(destroy_job);
    worker->job_threads = g_ptr_array_new();
    worker->link_thread = g_thread_new("ff-worker", converse, worker);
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
    g_async_queue_unref(worker->finished);
    ff_link_destroy(worker->link);
    g_clear_error(&worker->refusal);
    g_free(worker);
}
