#include "broker/schedule.h"
#include "broker/version1.h"

enum {
    SUSPECT_BEATS = 2,     /* a worker that is silent for more may be frozen, and gets no new job */
    MAX_ABANDONED = 65536, /* keys that are remembered */
    MAX_REASON_BYTES = 1000,
    /* A thread has two credits, so that a short job can wait there. A long one had better wait here, for
     * whichever worker is free first. */
    LONG_JOB_CREDITS = 2,
    LONG_JOB_DELAY = 64 << 20, /* in turns, which count bytes */
};

/* No worker gets two retries at once: a job that kills its worker would make the same other jobs use up all
 * of their attempts. */
static bool can_take(const ff_peer_t *worker, const ff_shared_job_t *job) {
    return worker->used < worker->credit && !worker->broken && !ff_peer_is_behind(worker) &&
           worker->silent_beats <= SUSPECT_BEATS && (job->attempts == 0 || worker->retries == 0);
}

/* A retry has few attempts to waste, so it prefers a worker that was heard lately. */
static double cost(const ff_peer_t *worker, const ff_shared_job_t *job) {
    return (double)worker->used / worker->credit + (job->attempts > 0 ? worker->silent_beats : 0);
}

/* The first job of the pool that some worker can take, and the best such worker. */
static ff_lease_t next_of(const ff_pool_t *pool) {
    GSequenceIter *place = g_sequence_get_begin_iter(pool->ready);
    for (; !g_sequence_iter_is_end(place); place = g_sequence_iter_next(place)) {
        ff_lease_t next = {.job = g_sequence_get(place)};
        for (guint i = 0; i < pool->workers->len; i++) {
            ff_peer_t *worker = pool->workers->pdata[i];
            if (can_take(worker, next.job) &&
                (!next.worker || cost(worker, next.job) < cost(next.worker, next.job)))
                next.worker = worker;
        }
        if (next.worker || next.job->attempts == 0)
            return next;
    }
    return (ff_lease_t){0};
}

/* Short jobs overtake long ones, but not for ever. They often carry on from a long one, whose outcome their
 * client holds meanwhile. */
static uint64_t due_turn(const ff_shared_job_t *job) {
    return job->turn + (job->seconds > 0 ? LONG_JOB_DELAY : 0);
}

static void send_input(ff_peer_t *worker, ff_shared_input_t *input) {
    ff_message_t message = ff_message(FF_COMMAND_INPUT);
    message.header.id = input->id;
    message.header.compressed = input->is_compressed;
    message.payload = input->data;
    if (g_hash_table_add(worker->inputs, input))
        ff_peer_send(worker, &message);
}

static bool send_job(const ff_lease_t *lease) {
    const ff_waiter_t *supplier = lease->job->supplier;
    g_auto(ff_arena_t) arena = {0};
    uint64_t ids[FF_MAX_JOB_INPUTS];
    ff_message_t message = ff_message(FF_COMMAND_JOB);
    message.header.id = lease->id;
    if (lease->worker->version == 1) {
        message.header.recipe = ff_message_unpack(&arena, &framefold__recipe__descriptor, supplier->encoded);
        message.payload = supplier->inputs[0]->data;
        return ff_peer_send(lease->worker, &message);
    }
    for (size_t i = 0; i < supplier->input_count; i++) {
        send_input(lease->worker, supplier->inputs[i]);
        ids[i] = supplier->inputs[i]->id;
    }
    message.header.job = ff_data_of(supplier->encoded);
    message.header.seconds = lease->job->seconds;
    message.header.inputs = ids;
    message.header.n_inputs = supplier->input_count;
    return ff_peer_send(lease->worker, &message);
}

/* If the worker turns out to be gone, it is marked as broken, and the job stays ready. */
static void grant(ff_scheduler_t *scheduler, ff_lease_t lease) {
    ff_shared_job_t *job = lease.job;
    lease.id = ++scheduler->last_id;
    lease.seconds = job->seconds;
    lease.credits = job->seconds > 0 ? LONG_JOB_CREDITS : 1;
    if (!send_job(&lease))
        return;
    job->lease = g_memdup2(&lease, sizeof lease);
    g_hash_table_insert(lease.worker->open, &job->lease->id, job->lease);
    lease.worker->used += lease.credits;
    lease.worker->retries += job->attempts > 0;
    scheduler->running++;
    scheduler->turn = MAX(scheduler->turn, job->turn);
    ff_jobs_move(scheduler, job, FF_JOB_LEASED);
}

void ff_leases_grant(ff_scheduler_t *scheduler) {
    for (;;) {
        ff_lease_t best = {0};
        GHashTableIter pools;
        g_hash_table_iter_init(&pools, scheduler->pools);
        for (void *pool; g_hash_table_iter_next(&pools, NULL, &pool);) {
            ff_lease_t next = next_of(pool);
            if (next.worker && (!best.worker || due_turn(next.job) < due_turn(best.job)))
                best = next;
        }
        if (!best.worker)
            return;
        grant(scheduler, best);
    }
}

static void requeue(ff_scheduler_t *scheduler, ff_shared_job_t *job, bool attempted) {
    job->attempts += attempted;
    if (job->attempts < FF_MAX_ATTEMPTS) {
        scheduler->tally->requeued++;
        ff_jobs_move(scheduler, job, job->supplier ? FF_JOB_READY : FF_JOB_WANTED);
        return;
    }
    if (g_hash_table_size(scheduler->abandoned) < MAX_ABANDONED)
        g_hash_table_add(scheduler->abandoned, g_memdup2(&job->key, sizeof job->key));
    scheduler->tally->abandoned++;
    ff_jobs_finish(scheduler, job, FF_ENDING_ABANDONED, NULL, NULL);
}

void ff_leases_requeue(ff_scheduler_t *scheduler, ff_peer_t *worker, bool attempted) {
    g_autoptr(GList) leases = g_hash_table_get_values(worker->open);
    for (GList *node = leases; node; node = node->next) {
        ff_lease_t *lease = node->data;
        if (lease->job)
            requeue(scheduler, ff_jobs_end_lease(scheduler, lease, false), attempted);
    }
}

void ff_leases_age(ff_scheduler_t *scheduler, ff_peer_t *worker) {
    g_autoptr(GList) leases = g_hash_table_get_values(worker->open);
    for (GList *node = leases; node; node = node->next) {
        ff_lease_t *lease = node->data;
        if (lease->job && ++lease->beats > scheduler->lease_beats)
            requeue(scheduler, ff_jobs_end_lease(scheduler, lease, true), true);
    }
}

static void finish(ff_scheduler_t *scheduler, ff_shared_job_t *job, ff_ending_t ending,
                   const ff_message_t *result) {
    scheduler->tally->computed += ending != FF_ENDING_DECLINED;
    scheduler->tally->failed += ending == FF_ENDING_FAILED;
    if (job->keep && ending == FF_ENDING_COMPUTED) {
        ff_store_put(scheduler->store, &job->key, result->payload);
        for (const GList *node = job->waiters.head; node; node = node->next)
            ff_store_remember(scheduler->store, &((const ff_waiter_t *)node->data)->fingerprints);
    }
    g_autofree char *reason = g_strndup(result->header.text, MAX_REASON_BYTES);
    ff_jobs_finish(scheduler, job, ending, reason, result->payload);
}

bool ff_leases_take_report(ff_scheduler_t *scheduler, ff_peer_t *worker, const ff_message_t *report,
                           GError **error) {
    ff_lease_t *lease = g_hash_table_lookup(worker->open, &report->header.id);
    if (!lease)
        return FF_FAIL(error, FF_ERROR_INPUT, "reported on a job that it does not hold");
    lease->beats = 0;
    if (report->command == FF_COMMAND_RENEW)
        return true;
    ff_ending_t ending = report->header.ending;
    if ((worker->version == 1 && !ff_version1_read_ending(report->payload, &ending)) ||
        (ending != FF_ENDING_COMPUTED && ending != FF_ENDING_FAILED && ending != FF_ENDING_DECLINED))
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a malformed result");
    worker->used -= lease->credits;
    /* One client's short time limit must not fail the job for another that joined it later. */
    if (lease->job && ending != FF_ENDING_COMPUTED && lease->seconds < lease->job->seconds)
        requeue(scheduler, ff_jobs_end_lease(scheduler, lease, false), true);
    else if (lease->job)
        finish(scheduler, ff_jobs_end_lease(scheduler, lease, false), ending, report);
    else
        worker->revoked -= lease->credits;
    g_hash_table_remove(worker->open, &report->header.id);
    return true;
}
