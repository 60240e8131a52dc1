#include "broker/schedule.h"

enum {
    /* A function overtakes the client's earlier ones, up to this many times its own size of them. So a large
     * one is not left for last, and a small one does not wait for ever. */
    OVERTAKING = 64,
};

static int by_rank(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    const ff_waiter_t *first = a;
    const ff_waiter_t *second = b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

/* Retries go first: their clients have waited longest. */
static int by_turn(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    const ff_shared_job_t *first = a;
    const ff_shared_job_t *second = b;
    if (first->attempts != second->attempts)
        return first->attempts > second->attempts ? -1 : 1;
    return (first->turn > second->turn) - (first->turn < second->turn);
}

static void set_in_backlog(ff_waiter_t *waiter, bool listed) {
    g_clear_pointer(&waiter->place, g_sequence_remove);
    if (listed)
        waiter->place = g_sequence_insert_sorted(waiter->client->backlog, waiter, by_rank, NULL);
}

void ff_jobs_set_bytes(ff_scheduler_t *scheduler, ff_shared_job_t *job, uint64_t bytes) {
    scheduler->held_bytes += bytes - job->bytes;
    job->bytes = bytes;
}

ff_peer_t *ff_jobs_supplier(const ff_shared_job_t *job) {
    return ((const ff_waiter_t *)job->waiters.head->data)->client;
}

void ff_jobs_move(ff_scheduler_t *scheduler, ff_shared_job_t *job, ff_job_state_t state) {
    if (job->state == FF_JOB_FETCHING)
        ff_jobs_supplier(job)->owed--;
    if (state == FF_JOB_FETCHING)
        ff_jobs_supplier(job)->owed++;
    scheduler->counts[job->state]--;
    scheduler->counts[state]++;
    job->state = state;
    job->beats = 0;
    g_clear_pointer(&job->place, g_sequence_remove);
    if (state == FF_JOB_READY)
        job->place = g_sequence_insert_sorted(scheduler->ready, job, by_turn, NULL);
    if (state == FF_JOB_WANTED)
        ff_jobs_set_bytes(scheduler, job, 0);
    for (GList *node = job->waiters.head; node; node = node->next)
        set_in_backlog(node->data, state == FF_JOB_WANTED);
}

static ff_shared_job_t *find_or_add_job(ff_scheduler_t *scheduler, const ff_digest_t *key) {
    ff_shared_job_t *job = g_hash_table_lookup(scheduler->jobs, key);
    if (!job) {
        job = g_new(ff_shared_job_t, 1);
        *job = (ff_shared_job_t){.key = *key, .state = FF_JOB_WANTED};
        g_hash_table_insert(scheduler->jobs, &job->key, job);
        scheduler->counts[FF_JOB_WANTED]++;
    }
    return job;
}

static void remove_job(ff_scheduler_t *scheduler, ff_shared_job_t *job) {
    scheduler->counts[job->state]--;
    ff_jobs_set_bytes(scheduler, job, 0);
    g_clear_pointer(&job->place, g_sequence_remove);
    g_hash_table_remove(scheduler->jobs, &job->key);
    g_bytes_unref(job->body);
    g_free(job);
}

ff_shared_job_t *ff_jobs_add_waiter(ff_scheduler_t *scheduler, ff_waiter_t waiter) {
    ff_waiter_t *added = g_memdup2(&waiter, sizeof waiter);
    ff_peer_t *client = added->client;
    added->job = find_or_add_job(scheduler, &added->fingerprints.key);
    added->link.data = added;
    added->rank = (int64_t)client->asked_bytes - OVERTAKING * (int64_t)added->bytes;
    client->asked_bytes += added->bytes + 1;
    g_queue_push_tail_link(&added->job->waiters, &added->link);
    g_hash_table_insert(client->open, &added->id, added);
    set_in_backlog(added, added->job->state == FF_JOB_WANTED);
    return added->job;
}

static void remove_waiter(ff_waiter_t *waiter) {
    set_in_backlog(waiter, false);
    g_queue_unlink(&waiter->job->waiters, &waiter->link);
    g_hash_table_remove(waiter->client->open, &waiter->id);
}

bool ff_jobs_awaits_body(const ff_waiter_t *waiter) {
    return waiter->job->state == FF_JOB_FETCHING && waiter->job->waiters.head == &waiter->link;
}

void ff_jobs_withdraw(ff_scheduler_t *scheduler, ff_waiter_t *waiter) {
    ff_shared_job_t *job = waiter->job;
    if (ff_jobs_awaits_body(waiter))
        ff_jobs_move(scheduler, job, FF_JOB_WANTED);
    remove_waiter(waiter);
    if (g_queue_is_empty(&job->waiters) && job->state != FF_JOB_LEASED)
        remove_job(scheduler, job);
}

void ff_jobs_answer(ff_peer_t *client, uint64_t id, ff_outcome_t outcome, ff_miss_t miss, GBytes *result) {
    ff_message_t message = ff_message(FF_COMMAND_ANSWER);
    message.header.id = id;
    message.header.outcome = outcome;
    message.header.miss = miss;
    message.payload = result;
    ff_peer_send(client, &message);
}

void ff_jobs_finish(ff_scheduler_t *scheduler, ff_shared_job_t *job, GBytes *result) {
    for (ff_waiter_t *waiter; (waiter = g_queue_peek_head(&job->waiters));) {
        ff_jobs_answer(waiter->client, waiter->id, FF_OUTCOME_COMPUTED, waiter->miss, result);
        remove_waiter(waiter);
    }
    remove_job(scheduler, job);
}
