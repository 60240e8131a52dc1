/* Clients share the workers by start-time fair queueing. A job's turn is the bytes that its client has had
 * fetched before it, and a client that was idle starts at the turn now being served. So a newcomer's first
 * job goes ahead of the whole backlog of a bulk run. */
#include "broker/schedule.h"
#include "broker/version1.h"
#include "proto/compression.h"
#include "proto/limits.h"

enum {
    AHEAD_BYTES = 8 << 20,    /* fetched beyond the workers' credits, so that a far client keeps them busy */
    CLIENT_BYTES = 256 << 20, /* of one client's inputs, past which no more are fetched */
    ALL_BYTES = 1 << 30,      /* of everybody's, past which each client gets only one job at a time */
    JOB_COST_BYTES = 1 << 10, /* what any job costs, besides its size */
};

void ff_inputs_add(ff_waiter_t *waiter, const ff_digest_t *digest, size_t size) {
    ff_shared_input_t *input = digest ? g_hash_table_lookup(waiter->client->inputs, digest) : NULL;
    if (!input) {
        input = g_new(ff_shared_input_t, 1);
        *input = (ff_shared_input_t){.digest = digest ? *digest : (ff_digest_t){{0}}, .size = size};
        if (digest)
            g_hash_table_insert(waiter->client->inputs, &input->digest, input);
    }
    input->requests++;
    waiter->inputs[waiter->input_count++] = input;
    waiter->bytes += input->size;
}

static void make_ready_if_complete(ff_scheduler_t *scheduler, ff_shared_job_t *job) {
    for (size_t i = 0; i < job->supplier->input_count; i++)
        if (!job->supplier->inputs[i]->data)
            return;
    ff_jobs_move(scheduler, job, FF_JOB_READY);
}

static void hold(ff_scheduler_t *scheduler, ff_peer_t *client, size_t bytes) {
    client->held_bytes += bytes;
    scheduler->held_bytes += bytes;
}

static void fetch_from(ff_scheduler_t *scheduler, ff_waiter_t *supplier) {
    ff_peer_t *client = supplier->client;
    ff_shared_job_t *job = supplier->job;
    job->supplier = supplier;
    job->turn = MAX(client->turn, scheduler->turn);
    client->turn = job->turn + supplier->bytes + JOB_COST_BYTES;
    ff_jobs_move(scheduler, job, FF_JOB_FETCHING);

    uint64_t places[FF_MAX_JOB_INPUTS];
    ff_message_t need = ff_message(FF_COMMAND_NEED);
    need.header.id = supplier->id;
    need.header.miss = supplier->miss;
    need.header.inputs = places;
    for (size_t i = 0; i < supplier->input_count; i++) {
        ff_shared_input_t *input = supplier->inputs[i];
        input->suppliers++;
        if (input->id)
            continue;
        input->id = ++scheduler->last_id;
        hold(scheduler, client, input->size);
        places[need.header.n_inputs++] = i;
    }
    ff_peer_send(client, &need);
    make_ready_if_complete(scheduler, job);
}

static bool has_room(const ff_scheduler_t *scheduler, const ff_peer_t *client, const ff_backlog_t *backlog) {
    bool is_far_ahead = backlog->jobs_ahead > scheduler->credit && backlog->bytes_ahead >= AHEAD_BYTES;
    return !is_far_ahead && client->held_bytes < CLIENT_BYTES &&
           (scheduler->held_bytes < ALL_BYTES || backlog->jobs_ahead == 0);
}

void ff_inputs_fetch(ff_scheduler_t *scheduler, ff_peer_t *client) {
    for (size_t i = 0; i < G_N_ELEMENTS(client->backlogs); i++) {
        const ff_backlog_t *backlog = &client->backlogs[i];
        while (!client->broken && !g_sequence_is_empty(backlog->wanted) &&
               has_room(scheduler, client, backlog))
            fetch_from(scheduler, g_sequence_get(g_sequence_get_begin_iter(backlog->wanted)));
    }
}

/* Taking the client's word for a digest would let it store one job's outcome as another's. */
static bool has_digest(const ff_shared_input_t *input, const ff_message_t *message) {
    if (g_bytes_get_size(message->payload) > input->size) /* padded, it could overrun a worker's share */
        return false;
    g_autoptr(GBytes) plain = message->header.compressed ? ff_zstd_expand_to(message->payload, input->size)
                                                         : g_bytes_ref(message->payload);
    ff_digest_t digest = plain ? ff_digest_of(plain) : (ff_digest_t){0};
    return plain && g_bytes_get_size(plain) == input->size && ff_digest_equal(&digest, &input->digest);
}

static bool take_recipe(ff_waiter_t *waiter, const ff_message_t *message) {
    const Framefold__Recipe *recipe = message->header.recipe;
    if (!recipe || recipe->algorithm_version != waiter->client->algorithm_version)
        return false;
    Framefold__Recipe known = ff_recipe_to_message(ff_recipe_from_message(recipe));
    waiter->encoded = ff_message_pack(&known.base);
    ff_digest_t digest = ff_digest_of(message->payload);
    ff_digest_t key = ff_version1_key(&digest, recipe);
    return ff_digest_equal(&key, &waiter->fingerprints.key);
}

static bool uses_input(const ff_waiter_t *waiter, const void *input) {
    for (size_t i = 0; i < waiter->input_count; i++)
        if (waiter->inputs[i] == input)
            return true;
    return false;
}

bool ff_inputs_take(ff_scheduler_t *scheduler, ff_peer_t *client, const ff_message_t *message,
                    GError **error) {
    const Framefold__Header *header = &message->header;
    if (client->version > 1 && header->digest.len != FF_DIGEST_SIZE)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent an input without its digest");
    ff_waiter_t *waiter = client->version == 1 ? g_hash_table_lookup(client->open, &header->id) : NULL;
    ff_shared_input_t *input = waiter ? waiter->inputs[0] : NULL;
    if (client->version > 1)
        input = g_hash_table_lookup(client->inputs, header->digest.data);
    if (!input || !input->id || input->data)
        return true; /* its request was answered while it was on its way */
    if (waiter ? !take_recipe(waiter, message) : !has_digest(input, message)) {
        ff_jobs_turn_away(scheduler, client, FF_ENDING_WRONG_INPUT, uses_input, input);
        return true;
    }
    /* Protocol 1 does not hold a client to the size that it announced. */
    size_t excess = MAX(g_bytes_get_size(message->payload), input->size) - input->size;
    if (client->held_bytes + excess > CLIENT_BYTES + FF_MAX_BODY_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent far more than it announced");
    hold(scheduler, client, excess);
    client->owing_beats = 0;
    input->size += excess;
    input->data = g_bytes_ref(message->payload);
    input->is_compressed = header->compressed;
    for (GList *node = client->fetching.head, *next = NULL; node; node = next) {
        next = node->next;
        make_ready_if_complete(scheduler, node->data);
    }
    return true;
}
