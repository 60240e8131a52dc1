#include "broker/schedule.h"
#include "proto/result.h"

enum {
    DOUBTFUL_BEATS = 2,    /* a worker that is silent for more may be frozen, and gets no new job */
    MAX_ABANDONED = 65536, /* keys that are remembered */
};

typedef struct {
    uint64_t id;
    ff_shared_job_t *job; /* NULL once it is overdue; it still takes up a credit until the worker reports */
} lease_t;

size_t ff_leases_capacity(const ff_scheduler_t *scheduler) {
    size_t total = 0;
    for (guint i = 0; i < scheduler->workers->len; i++) {
        const ff_peer_t *worker = scheduler->workers->pdata[i];
        total += worker->broken ? 0 : worker->credit - worker->overdue;
    }
    return total;
}

/* No worker gets two retries at once: a job that kills its worker would drag the same bystanders through all
 * of their attempts. */
static bool can_take(const ff_peer_t *worker, const ff_shared_job_t *job) {
    return g_hash_table_size(worker->open) < worker->credit && !worker->broken &&
           worker->silent_beats <= DOUBTFUL_BEATS && (job->attempts == 0 || worker->retries == 0);
}

/* Lower is better. A retry has few attempts to waste, so it prefers a worker that was heard lately. */
static double burden(const ff_peer_t *worker, const ff_shared_job_t *job) {
    double load = (double)g_hash_table_size(worker->open) / worker->credit;
    return job->attempts > 0 ? worker->silent_beats + load : load;
}

static ff_peer_t *choose_worker(const ff_scheduler_t *scheduler, const ff_shared_job_t *job) {
    ff_peer_t *best = NULL;
    for (guint i = 0; i < scheduler->workers->len; i++) {
        ff_peer_t *worker = scheduler->workers->pdata[i];
        if (can_take(worker, job) && (!best || burden(worker, job) < burden(best, job)))
            best = worker;
    }
    return best;
}

/* False if the worker turns out to be gone. */
static bool grant(ff_scheduler_t *scheduler, ff_shared_job_t *job, ff_peer_t *worker) {
    Framefold__Recipe recipe = ff_recipe_to_message(job->recipe);
    ff_message_t message = ff_message(FF_COMMAND_JOB);
    message.header.id = ++scheduler->last_lease;
    message.header.recipe = &recipe;
    message.payload = job->body;
    if (!ff_peer_send(worker, &message))
        return false;
    lease_t *lease = g_new(lease_t, 1);
    *lease = (lease_t){.id = message.header.id, .job = job};
    g_hash_table_insert(worker->open, &lease->id, lease);
    worker->retries += job->attempts > 0;
    scheduler->turn = MAX(scheduler->turn, job->turn);
    ff_jobs_move(scheduler, job, FF_JOB_LEASED);
    return true;
}

void ff_leases_grant(ff_scheduler_t *scheduler) {
    GSequenceIter *place = g_sequence_get_begin_iter(scheduler->ready);
    while (!g_sequence_iter_is_end(place)) {
        GSequenceIter *next = g_sequence_iter_next(place);
        ff_shared_job_t *job = g_sequence_get(place);
        ff_peer_t *worker = choose_worker(scheduler, job);
        if (!worker && job->attempts == 0)
            return;
        if (!worker || grant(scheduler, job, worker))
            place = next;
    }
}

/* The job of a lease that has ended, or NULL if it was overdue. */
static ff_shared_job_t *take_job(ff_peer_t *worker, lease_t *lease) {
    ff_shared_job_t *job = g_steal_pointer(&lease->job);
    if (job && job->attempts > 0)
        worker->retries--;
    return job;
}

GBytes *ff_leases_abandoned_result(void) {
    g_autofree char *message =
        g_strdup_printf("given up after %d attempts: each worker died or ran out of time", FF_MAX_ATTEMPTS);
    return ff_result_encode_failure(message);
}

static void abandon(ff_scheduler_t *scheduler, ff_shared_job_t *job) {
    if (g_hash_table_size(scheduler->abandoned) == MAX_ABANDONED)
        g_hash_table_remove_all(scheduler->abandoned);
    g_hash_table_add(scheduler->abandoned, g_memdup2(&job->key, sizeof job->key));
    scheduler->tally->abandoned++;
    g_autoptr(GBytes) failure = ff_leases_abandoned_result();
    ff_jobs_finish(scheduler, job, failure);
}

static void requeue(ff_scheduler_t *scheduler, ff_shared_job_t *job, bool attempted) {
    job->attempts += attempted;
    if (job->attempts == FF_MAX_ATTEMPTS) {
        abandon(scheduler, job);
    } else if (g_queue_is_empty(&job->waiters)) {
        ff_jobs_finish(scheduler, job, NULL);
    } else {
        scheduler->tally->requeued++;
        ff_jobs_move(scheduler, job, FF_JOB_READY);
    }
}

void ff_leases_revoke(ff_scheduler_t *scheduler, ff_peer_t *worker, bool attempted) {
    g_autoptr(GList) leases = g_hash_table_get_values(worker->open);
    for (GList *node = leases; node; node = node->next) {
        ff_shared_job_t *job = take_job(worker, node->data);
        if (job)
            requeue(scheduler, job, attempted);
    }
}

void ff_leases_age(ff_scheduler_t *scheduler) {
    for (guint i = 0; i < scheduler->workers->len; i++) {
        ff_peer_t *worker = scheduler->workers->pdata[i];
        g_autoptr(GList) leases = g_hash_table_get_values(worker->open);
        for (GList *node = leases; node; node = node->next) {
            lease_t *lease = node->data;
            if (lease->job && ++lease->job->beats > scheduler->lease_beats) {
                worker->overdue++;
                requeue(scheduler, take_job(worker, lease), true);
            }
        }
    }
}

static void store_result(ff_store_t *store, const ff_shared_job_t *job, GBytes *result) {
    ff_store_put(store, &job->key, result);
    for (const GList *node = job->waiters.head; node; node = node->next)
        ff_store_remember(store, &((const ff_waiter_t *)node->data)->fingerprints);
}

bool ff_scheduler_result(ff_scheduler_t *scheduler, ff_peer_t *worker, const ff_message_t *result,
                         GError **error) {
    lease_t *lease = g_hash_table_lookup(worker->open, &result->header.id);
    if (!lease)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a result for a job that it does not hold");
    g_autoptr(ff_result_t) decoded = ff_result_decode(result->payload, NULL);
    if (!decoded)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a malformed result");

    ff_shared_job_t *job = take_job(worker, lease);
    g_hash_table_remove(worker->open, &result->header.id);
    if (!job) {
        worker->overdue--;
        return true;
    }
    scheduler->tally->computed++;
    scheduler->tally->failed += decoded->failure.text != NULL;
    if (job->keep && !decoded->failure.text)
        store_result(scheduler->store, job, result->payload);
    ff_jobs_finish(scheduler, job, result->payload);
    return true;
}
