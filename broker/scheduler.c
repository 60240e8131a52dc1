/* There is one job for each key in flight, however many requests wait for it. It moves through the queues:
 *
 *     wanted -> fetching -> ready -> leased -> answered
 *                             ^         |
 *                             +- retry -+
 *
 * A body is fetched only shortly before a worker can take it, so a backlog costs the broker only its keys. */
#include "broker/scheduler.h"

#include "broker/client.h"

#include <string.h>

enum {
    SPARE_BODIES = 16, /* fetched ahead, beyond one for each credit of the workers */
};

typedef struct {
    ff_digest_t key;
    ff_recipe_t recipe;
    GBytes *body;   /* NULL while it is wanted or being fetched */
    GQueue waiters; /* of request_t; the first supplies the body */
    GQueue *queue;  /* the one that `link` is in */
    GList link;
    uint32_t beats;    /* spent in that queue */
    uint32_t attempts; /* that came to nothing */
    bool keep;         /* some request wants the result stored */
} job_t;

typedef struct {
    uint64_t id;
    ff_peer_t *client;
    job_t *job;
    GList link; /* in the job's waiters */
} request_t;

typedef struct {
    uint64_t id;
    job_t *job; /* NULL once it is overdue; it still takes up a credit until the worker reports */
} lease_t;

struct ff_scheduler {
    ff_store_t *store;
    uint32_t lease_beats;
    uint64_t last_lease;
    GHashTable *jobs; /* by key */
    GPtrArray *clients;
    GPtrArray *workers;
    GQueue wanted;
    GQueue fetching;
    GQueue ready;
    GQueue retry;
    GQueue leased;
};

static void move_job(job_t *job, GQueue *queue) {
    if (job->queue)
        g_queue_unlink(job->queue, &job->link);
    job->queue = queue;
    job->beats = 0;
    if (queue)
        g_queue_push_tail_link(queue, &job->link);
}

static job_t *find_or_add_job(ff_scheduler_t *scheduler, const ff_digest_t *key) {
    job_t *job = g_hash_table_lookup(scheduler->jobs, key);
    if (!job) {
        job = g_new(job_t, 1);
        *job = (job_t){.key = *key, .link.data = job};
        g_hash_table_insert(scheduler->jobs, &job->key, job);
        move_job(job, &scheduler->wanted);
    }
    return job;
}

static void remove_job(ff_scheduler_t *scheduler, job_t *job) {
    move_job(job, NULL);
    g_hash_table_remove(scheduler->jobs, &job->key);
    g_bytes_unref(job->body);
    g_free(job);
}

static void answer(ff_peer_t *client, uint64_t id, ff_outcome_t outcome, GBytes *result) {
    ff_message_t message = ff_message(FF_COMMAND_ANSWER);
    message.header.id = id;
    message.header.outcome = outcome;
    message.payload = result;
    ff_peer_send(client, &message);
}

static void remove_request(request_t *request) {
    g_queue_unlink(&request->job->waiters, &request->link);
    g_hash_table_remove(request->client->open, &request->id);
}

static void finish_job(ff_scheduler_t *scheduler, job_t *job, GBytes *result) {
    for (request_t *request; (request = g_queue_peek_head(&job->waiters));) {
        answer(request->client, request->id, FF_OUTCOME_COMPUTED, result);
        remove_request(request);
    }
    remove_job(scheduler, job);
}

static bool is_asked_for_body(const ff_scheduler_t *scheduler, const request_t *request) {
    return request->job->queue == &scheduler->fetching && request->job->waiters.head == &request->link;
}

/* Takes a request away from its job, which goes on if it has other waiters or is being computed. */
static void withdraw(ff_scheduler_t *scheduler, request_t *request) {
    job_t *job = request->job;
    if (is_asked_for_body(scheduler, request))
        move_job(job, &scheduler->wanted);
    remove_request(request);
    if (g_queue_is_empty(&job->waiters) && job->queue != &scheduler->leased)
        remove_job(scheduler, job);
}

/* The job of a lease that has ended, or NULL if it was overdue. */
static job_t *take_job(ff_peer_t *worker, lease_t *lease) {
    job_t *job = g_steal_pointer(&lease->job);
    if (job && job->attempts > 0)
        worker->retries--;
    return job;
}

static void requeue(ff_scheduler_t *scheduler, job_t *job, bool attempted) {
    job->attempts += attempted;
    if (g_queue_is_empty(&job->waiters)) {
        remove_job(scheduler, job);
    } else if (job->attempts < FF_MAX_ATTEMPTS) {
        move_job(job, job->attempts > 0 ? &scheduler->retry : &scheduler->ready);
    } else {
        g_autofree char *message = g_strdup_printf(
            "given up after %d attempts: each worker died or ran out of time", FF_MAX_ATTEMPTS);
        g_autoptr(GBytes) failure = ff_result_encode_failure(message);
        finish_job(scheduler, job, failure);
    }
}

/* How many jobs the workers can hold, not counting threads that are stuck. */
static size_t capacity(const ff_scheduler_t *scheduler) {
    size_t total = 0;
    for (guint i = 0; i < scheduler->workers->len; i++) {
        const ff_peer_t *worker = scheduler->workers->pdata[i];
        total += worker->broken ? 0 : worker->credit - worker->overdue;
    }
    return total;
}

ff_scheduler_t *ff_scheduler_new(ff_store_t *store, uint32_t lease_beats) {
    ff_scheduler_t *scheduler = g_new0(ff_scheduler_t, 1);
    scheduler->store = store;
    scheduler->lease_beats = lease_beats;
    scheduler->jobs = g_hash_table_new(ff_digest_hash, ff_digest_equal);
    scheduler->clients = g_ptr_array_new();
    scheduler->workers = g_ptr_array_new();
    return scheduler;
}

void ff_scheduler_destroy(ff_scheduler_t *scheduler) {
    g_assert(g_hash_table_size(scheduler->jobs) == 0);
    g_hash_table_unref(scheduler->jobs);
    g_ptr_array_unref(scheduler->clients);
    g_ptr_array_unref(scheduler->workers);
    g_free(scheduler);
}

void ff_scheduler_join(ff_scheduler_t *scheduler, ff_peer_t *peer) {
    peer->open = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_ptr_array_add(peer->is_worker ? scheduler->workers : scheduler->clients, peer);
    for (guint i = 0; peer->is_worker && i < scheduler->clients->len; i++)
        ((ff_peer_t *)scheduler->clients->pdata[i])->starved_beats = 0;
}

void ff_scheduler_leave(ff_scheduler_t *scheduler, ff_peer_t *peer, bool good_order) {
    g_autoptr(GList) open = g_hash_table_get_values(peer->open);
    for (GList *node = open; node; node = node->next) {
        job_t *job = peer->is_worker ? take_job(peer, node->data) : NULL;
        if (job)
            requeue(scheduler, job, !good_order);
        if (!peer->is_worker)
            withdraw(scheduler, node->data);
    }
    g_hash_table_unref(g_steal_pointer(&peer->open));
    g_ptr_array_remove(peer->is_worker ? scheduler->workers : scheduler->clients, peer);
}

static void ask_one(ff_scheduler_t *scheduler, ff_peer_t *client, const Framefold__Request *asked) {
    ff_digest_t key;
    memcpy(key.bytes, asked->key.data, sizeof key.bytes);
    bool use_store = scheduler->store && asked->mode != FF_MODE_NO_CACHE;
    g_autoptr(GBytes) stored = use_store ? ff_store_get(scheduler->store, &key) : NULL;
    if (stored) {
        answer(client, asked->id, FF_OUTCOME_HIT, stored);
    } else if (asked->mode == FF_MODE_LOOKUP) {
        answer(client, asked->id, FF_OUTCOME_MISS, NULL);
    } else if (client->starved_beats >= FF_STARVED_BEATS) {
        answer(client, asked->id, FF_OUTCOME_NO_WORKER, NULL);
    } else {
        job_t *job = find_or_add_job(scheduler, &key);
        job->keep |= use_store;
        request_t *request = g_new(request_t, 1);
        *request = (request_t){.id = asked->id, .client = client, .job = job, .link.data = request};
        g_queue_push_tail_link(&job->waiters, &request->link);
        g_hash_table_insert(client->open, &request->id, request);
    }
}

bool ff_scheduler_ask(ff_scheduler_t *scheduler, ff_peer_t *client, const ff_message_t *ask, GError **error) {
    if (g_hash_table_size(client->open) + ask->header.n_requests > client->credit)
        return FF_FAIL(error, FF_ERROR_INPUT, "has more than %u requests open", client->credit);
    for (size_t i = 0; i < ask->header.n_requests; i++) {
        if (g_hash_table_contains(client->open, &ask->header.requests[i]->id))
            return FF_FAIL(error, FF_ERROR_INPUT, "gave two open requests the same id");
        ask_one(scheduler, client, ask->header.requests[i]);
    }
    return true;
}

bool ff_scheduler_body(ff_scheduler_t *scheduler, ff_peer_t *client, const ff_message_t *body,
                       GError **error) {
    request_t *request = g_hash_table_lookup(client->open, &body->header.id);
    if (!request)
        return true; /* it was answered while the body was on its way */
    if (!is_asked_for_body(scheduler, request))
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a body that was not asked for");

    /* Taking the client's word for the key would let it store one function's result as another's. */
    job_t *job = request->job;
    ff_recipe_t recipe = ff_recipe_from_message(body->header.recipe);
    ff_digest_t digest = ff_digest(g_bytes_get_data(body->payload, NULL), g_bytes_get_size(body->payload));
    ff_digest_t key = ff_key(&digest, recipe);
    if (recipe.algorithm_version != FF_ALGORITHM_VERSION || !ff_digest_equal(&key, &job->key)) {
        answer(client, request->id, FF_OUTCOME_WRONG_BODY, NULL);
        withdraw(scheduler, request);
        return true;
    }
    job->recipe = recipe;
    job->body = g_bytes_ref(body->payload);
    move_job(job, &scheduler->ready);
    return true;
}

bool ff_scheduler_result(ff_scheduler_t *scheduler, ff_peer_t *worker, const ff_message_t *result,
                         GError **error) {
    lease_t *lease = g_hash_table_lookup(worker->open, &result->header.id);
    if (!lease)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a result for a job that it does not hold");
    g_autoptr(ff_result_t) decoded = ff_result_decode(result->payload, NULL);
    if (!decoded)
        return FF_FAIL(error, FF_ERROR_INPUT, "sent a malformed result");

    job_t *job = take_job(worker, lease);
    g_hash_table_remove(worker->open, &result->header.id);
    if (!job) {
        worker->overdue--;
        return true;
    }
    if (job->keep && !decoded->failure.text)
        ff_store_put(scheduler->store, &job->key, result->payload);
    finish_job(scheduler, job, result->payload);
    return true;
}

static void age_leases(ff_scheduler_t *scheduler, ff_peer_t *worker) {
    g_autoptr(GList) leases = g_hash_table_get_values(worker->open);
    for (GList *node = leases; node; node = node->next) {
        lease_t *lease = node->data;
        if (lease->job && ++lease->job->beats > scheduler->lease_beats) {
            worker->overdue++;
            requeue(scheduler, take_job(worker, lease), true);
        }
    }
}

/* A client that withholds a body holds up everybody who wants the same key. */
static void age_fetches(ff_scheduler_t *scheduler) {
    for (GList *node = scheduler->fetching.head; node; node = node->next) {
        job_t *job = node->data;
        request_t *supplier = g_queue_peek_head(&job->waiters);
        if (++job->beats > scheduler->lease_beats)
            supplier->client->broken = true;
    }
}

static void starve(ff_scheduler_t *scheduler, ff_peer_t *client) {
    if (g_hash_table_size(client->open) == 0 || ++client->starved_beats < FF_STARVED_BEATS)
        return;
    g_autoptr(GList) requests = g_hash_table_get_values(client->open);
    for (GList *node = requests; node; node = node->next) {
        request_t *request = node->data;
        answer(client, request->id, FF_OUTCOME_NO_WORKER, NULL);
        withdraw(scheduler, request);
    }
}

void ff_scheduler_beat(ff_scheduler_t *scheduler) {
    for (guint i = 0; i < scheduler->workers->len; i++)
        age_leases(scheduler, scheduler->workers->pdata[i]);
    age_fetches(scheduler);
    bool has_workers = capacity(scheduler) > 0;
    for (guint i = 0; i < scheduler->clients->len; i++) {
        ff_peer_t *client = scheduler->clients->pdata[i];
        if (has_workers)
            client->starved_beats = 0;
        else
            starve(scheduler, client);
    }
}

/* The least loaded worker that has credit. None gets two retries at once: a job that kills its worker would
 * drag the same bystanders through all of their attempts. */
static ff_peer_t *choose_worker(const ff_scheduler_t *scheduler, const job_t *job) {
    ff_peer_t *best = NULL;
    double best_load = 1;
    for (guint i = 0; i < scheduler->workers->len; i++) {
        ff_peer_t *worker = scheduler->workers->pdata[i];
        double load = (double)g_hash_table_size(worker->open) / worker->credit;
        if (load < best_load && !worker->broken && (job->attempts == 0 || worker->retries == 0)) {
            best = worker;
            best_load = load;
        }
    }
    return best;
}

static void lease_job(ff_scheduler_t *scheduler, job_t *job, ff_peer_t *worker) {
    Framefold__Recipe recipe = ff_recipe_to_message(job->recipe);
    ff_message_t message = ff_message(FF_COMMAND_JOB);
    message.header.id = ++scheduler->last_lease;
    message.header.recipe = &recipe;
    message.payload = job->body;
    if (!ff_peer_send(worker, &message))
        return;
    lease_t *lease = g_new(lease_t, 1);
    *lease = (lease_t){.id = message.header.id, .job = job};
    g_hash_table_insert(worker->open, &lease->id, lease);
    worker->retries += job->attempts > 0;
    move_job(job, &scheduler->leased);
}

static void lease_jobs(ff_scheduler_t *scheduler, GQueue *queue) {
    for (job_t *job; (job = g_queue_peek_head(queue));) {
        ff_peer_t *worker = choose_worker(scheduler, job);
        if (!worker)
            return;
        lease_job(scheduler, job, worker);
    }
}

static void fetch_bodies(ff_scheduler_t *scheduler) {
    size_t room = capacity(scheduler);
    if (room == 0)
        return;
    while (scheduler->wanted.head &&
           scheduler->fetching.length + scheduler->ready.length < room + SPARE_BODIES) {
        job_t *job = g_queue_peek_head(&scheduler->wanted);
        request_t *supplier = g_queue_peek_head(&job->waiters);
        ff_message_t need = ff_message(FF_COMMAND_NEED);
        need.header.id = supplier->id;
        ff_peer_send(supplier->client, &need);
        move_job(job, &scheduler->fetching);
    }
}

void ff_scheduler_advance(ff_scheduler_t *scheduler) {
    lease_jobs(scheduler, &scheduler->retry);
    lease_jobs(scheduler, &scheduler->ready);
    fetch_bodies(scheduler);
}
