#include "broker/schedule.h"
#include "broker/version1.h"
#include "proto/array.h"

enum {
    /* A job overtakes the client's earlier ones, up to this many times its own size of them. So a large one
     * is not left for last, and a small one does not wait for ever. */
    OVERTAKING = 64,
    /* Of a client's inputs, past which one is not kept for its later jobs. It is less than the share at which
     * fetching stops, or what is kept could keep everything else out. */
    KEPT_BYTES = 224 << 20,
};

static int by_rank(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    const ff_waiter_t *first = a;
    const ff_waiter_t *second = b;
    return FF_COMPARE(first->rank, second->rank);
}

/* Retries go first: their clients have waited longest. */
static int by_turn(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    const ff_shared_job_t *first = a;
    const ff_shared_job_t *second = b;
    if (first->attempts != second->attempts)
        return first->attempts > second->attempts ? -1 : 1;
    return FF_COMPARE(first->turn, second->turn);
}

static ff_backlog_t *backlog_of(const ff_waiter_t *waiter) {
    return &waiter->client->backlogs[waiter->seconds > 0];
}

static void set_in_backlog(ff_waiter_t *waiter, bool listed) {
    g_clear_pointer(&waiter->place, g_sequence_remove);
    if (listed)
        waiter->place = g_sequence_insert_sorted(backlog_of(waiter)->wanted, waiter, by_rank, NULL);
}

static void leave_state(ff_shared_job_t *job) {
    if (job->state == FF_JOB_FETCHING)
        g_queue_remove(&job->supplier->client->fetching, job);
    if (job->state == FF_JOB_FETCHING || job->state == FF_JOB_READY) {
        backlog_of(job->supplier)->jobs_ahead--;
        backlog_of(job->supplier)->bytes_ahead -= job->supplier->bytes;
    }
    g_clear_pointer(&job->place, g_sequence_remove);
}

void ff_jobs_move(ff_scheduler_t *scheduler, ff_shared_job_t *job, ff_job_state_t state) {
    leave_state(job);
    job->state = state;
    if (state == FF_JOB_FETCHING)
        g_queue_push_tail(&job->supplier->client->fetching, job);
    if (state == FF_JOB_FETCHING || state == FF_JOB_READY) {
        backlog_of(job->supplier)->jobs_ahead++;
        backlog_of(job->supplier)->bytes_ahead += job->supplier->bytes;
    }
    if (state == FF_JOB_READY) {
        ff_pool_t *pool = g_hash_table_lookup(scheduler->pools, job->supplier->ability);
        job->place = g_sequence_insert_sorted(pool->ready, job, by_turn, NULL);
    }
    for (GList *node = job->waiters.head; node; node = node->next)
        set_in_backlog(node->data, state == FF_JOB_WANTED);
}

ff_shared_job_t *ff_jobs_end_lease(ff_scheduler_t *scheduler, ff_lease_t *lease, bool is_revoked) {
    ff_shared_job_t *job = g_steal_pointer(&lease->job);
    job->lease = NULL;
    scheduler->running--;
    lease->worker->retries -= job->attempts > 0;
    lease->worker->revoked += is_revoked ? lease->credits : 0;
    ff_message_t cancel = ff_message(FF_COMMAND_CANCEL);
    cancel.header.id = lease->id;
    if (is_revoked && lease->worker->version > 1)
        ff_peer_send(lease->worker, &cancel);
    return job;
}

void ff_jobs_add_waiter(ff_scheduler_t *scheduler, ff_waiter_t *waiter) {
    ff_shared_job_t *job = g_hash_table_lookup(scheduler->jobs, &waiter->fingerprints.key);
    if (!job) {
        job = g_new(ff_shared_job_t, 1);
        *job = (ff_shared_job_t){.key = waiter->fingerprints.key, .state = FF_JOB_WANTED};
        g_hash_table_insert(scheduler->jobs, &job->key, job);
    }
    job->keep |= scheduler->store && waiter->mode == FF_MODE_COMPUTE;
    job->seconds = MAX(job->seconds, waiter->seconds);
    waiter->job = job;
    waiter->rank = (int64_t)waiter->client->asked_bytes - OVERTAKING * (int64_t)waiter->bytes;
    waiter->client->asked_bytes += waiter->bytes + 1;
    g_queue_unlink(&waiter->client->unread, &waiter->link);
    g_queue_push_tail_link(&job->waiters, &waiter->link);
    set_in_backlog(waiter, job->state == FF_JOB_WANTED);
}

static void drop_data(ff_scheduler_t *scheduler, ff_peer_t *client, ff_shared_input_t *input) {
    ff_message_t forget = ff_message(FF_COMMAND_FORGET);
    forget.header.id = input->id;
    for (guint i = 0; i < scheduler->workers->len; i++) {
        ff_peer_t *worker = scheduler->workers->pdata[i];
        if (g_hash_table_remove(worker->inputs, input))
            ff_peer_send(worker, &forget);
    }
    client->held_bytes -= input->size;
    scheduler->held_bytes -= input->size;
    input->id = 0;
    g_clear_pointer(&input->data, g_bytes_unref);
}

static void release_inputs(ff_scheduler_t *scheduler, ff_waiter_t *waiter, bool was_supplier) {
    ff_peer_t *client = waiter->client;
    for (size_t i = 0; i < waiter->input_count; i++) {
        ff_shared_input_t *input = waiter->inputs[i];
        input->requests--;
        input->suppliers -= was_supplier;
        if (input->id && input->suppliers == 0 && (input->requests == 0 || client->held_bytes > KEPT_BYTES))
            drop_data(scheduler, client, input);
        if (input->requests == 0) {
            g_hash_table_remove(client->inputs, &input->digest);
            g_free(input);
        }
    }
}

static void leave_job(ff_scheduler_t *scheduler, ff_waiter_t *waiter) {
    ff_shared_job_t *job = waiter->job;
    set_in_backlog(waiter, false);
    g_queue_unlink(&job->waiters, &waiter->link);
    if (job->supplier == waiter) {
        if (job->state != FF_JOB_LEASED)
            ff_jobs_move(scheduler, job, FF_JOB_WANTED);
        job->supplier = NULL;
    }
    if (!g_queue_is_empty(&job->waiters))
        return;
    if (job->lease)
        ff_jobs_end_lease(scheduler, job->lease, true);
    g_hash_table_remove(scheduler->jobs, &job->key);
    g_free(job);
}

void ff_jobs_withdraw(ff_scheduler_t *scheduler, ff_waiter_t *waiter) {
    bool was_supplier = waiter->job && waiter->job->supplier == waiter;
    if (waiter->job)
        leave_job(scheduler, waiter);
    else
        g_queue_unlink(&waiter->client->unread, &waiter->link);
    release_inputs(scheduler, waiter, was_supplier);
    g_bytes_unref(waiter->encoded);
    g_free(waiter->ability);
    g_hash_table_remove(waiter->client->open, &waiter->id);
}

void ff_jobs_answer(ff_scheduler_t *scheduler, ff_waiter_t *waiter, ff_ending_t ending, const char *text,
                    GBytes *outcome) {
    ff_message_t answer = ff_message(FF_COMMAND_ANSWER);
    answer.header.id = waiter->id;
    answer.header.ending = ending;
    answer.header.miss = waiter->miss;
    answer.header.text = text ? (char *)text : "";
    answer.payload = outcome;
    G_GNUC_UNUSED g_autoptr(GBytes) adapted =
        waiter->client->version == 1 ? ff_version1_adapt_answer(&answer) : NULL;
    ff_peer_send(waiter->client, &answer);
    ff_jobs_withdraw(scheduler, waiter);
}

void ff_jobs_finish(ff_scheduler_t *scheduler, ff_shared_job_t *job, ff_ending_t ending, const char *text,
                    GBytes *outcome) {
    g_autoptr(GList) waiters = g_list_copy(job->waiters.head);
    for (GList *node = waiters; node; node = node->next)
        ff_jobs_answer(scheduler, node->data, ending, text, outcome);
}

void ff_jobs_turn_away(ff_scheduler_t *scheduler, ff_peer_t *client, ff_ending_t ending,
                       bool (*is_meant)(const ff_waiter_t *waiter, const void *context),
                       const void *context) {
    g_autoptr(GList) waiters = g_hash_table_get_values(client->open);
    for (GList *node = waiters; node; node = node->next)
        if (is_meant(node->data, context))
            ff_jobs_answer(scheduler, node->data, ending, NULL, NULL);
}
