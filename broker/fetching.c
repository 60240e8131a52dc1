/* Clients share the workers by start-time fair queueing. A job's turn is the bytes that its client has had
 * fetched before it, and a client that was idle starts at the turn now being served. So a newcomer's first
 * function goes ahead of the whole backlog of a bulk run. */
#include "broker/schedule.h"

enum {
    SPARE_BODIES = 16,       /* fetched ahead, beyond one for each credit of the workers */
    HELD_BYTES = 64 << 20,   /* of bodies, past which no more are fetched ahead */
    JOB_COST_BYTES = 1 << 10 /* what any job costs, besides its size */
};

static uint64_t next_turn(const ff_scheduler_t *scheduler, const ff_peer_t *client) {
    return MAX(client->turn, scheduler->turn);
}

/* A client that owes no body gets twice the room: when its turn has come, so that what was fetched ahead
 * cannot keep it out, and when none is ready, so that a stalled client does not leave the workers idle. */
static bool has_room_for(const ff_scheduler_t *scheduler, const ff_peer_t *client, size_t capacity) {
    size_t ready = scheduler->counts[FF_JOB_READY];
    uint64_t share = client->owed == 0 && (client->turn <= scheduler->turn || ready == 0) ? 2 : 1;
    size_t waiting = scheduler->counts[FF_JOB_FETCHING] + ready;
    return waiting < share * (capacity + SPARE_BODIES) && scheduler->held_bytes < share * HELD_BYTES;
}

static ff_peer_t *next_client(const ff_scheduler_t *scheduler, size_t capacity) {
    ff_peer_t *best = NULL;
    for (guint i = 0; i < scheduler->clients->len; i++) {
        ff_peer_t *client = scheduler->clients->pdata[i];
        if (!client->broken && !g_sequence_is_empty(client->backlog) &&
            (!best || client->turn < best->turn) && has_room_for(scheduler, client, capacity))
            best = client;
    }
    return best;
}

static void fetch_from(ff_scheduler_t *scheduler, ff_peer_t *client) {
    ff_waiter_t *supplier = g_sequence_get(g_sequence_get_begin_iter(client->backlog));
    ff_shared_job_t *job = supplier->job;
    g_queue_unlink(&job->waiters, &supplier->link);
    g_queue_push_head_link(&job->waiters, &supplier->link);
    job->turn = next_turn(scheduler, client);
    client->turn = job->turn + supplier->bytes + JOB_COST_BYTES;
    ff_jobs_move(scheduler, job, FF_JOB_FETCHING);
    ff_jobs_set_bytes(scheduler, job, supplier->bytes);

    ff_message_t need = ff_message(FF_COMMAND_NEED);
    need.header.id = supplier->id;
    need.header.miss = supplier->miss;
    ff_peer_send(client, &need);
}

void ff_fetch_bodies(ff_scheduler_t *scheduler) {
    size_t capacity = scheduler->counts[FF_JOB_WANTED] ? ff_leases_capacity(scheduler) : 0;
    if (capacity == 0)
        return;
    for (ff_peer_t *client; (client = next_client(scheduler, capacity));)
        fetch_from(scheduler, client);
}

/* A client that withholds a body holds up everybody who wants the same key. */
void ff_fetches_age(ff_scheduler_t *scheduler) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, scheduler->jobs);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        ff_shared_job_t *job = value;
        if (job->state == FF_JOB_FETCHING && ++job->beats > scheduler->lease_beats)
            ff_jobs_supplier(job)->broken = true;
    }
}
