#include "broker/schedule.h"

enum {
    /* Once clients have waited for a worker in vain, those that follow are told at once, for this long. */
    REFUSING_BEATS = 30,
    MAX_AWAITED_POOLS = 256, /* since any client can name new ones */
};

char *ff_pool_name(const char *kind, const char *tool) {
    return g_strdup_printf("%zu %s %s", strlen(kind), kind, tool);
}

char *ff_pool_name_of_version1(uint32_t algorithm_version) {
    return g_strdup_printf("version 1, algorithm %u", algorithm_version);
}

static void free_pool(void *data) {
    ff_pool_t *pool = data;
    g_ptr_array_unref(pool->workers);
    g_sequence_free(pool->ready);
    g_free(pool);
}

GHashTable *ff_pools_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_pool);
}

static ff_pool_t *find_or_add(ff_scheduler_t *scheduler, const char *name) {
    ff_pool_t *pool = g_hash_table_lookup(scheduler->pools, name);
    if (!pool) {
        pool = g_memdup2(&(ff_pool_t){g_ptr_array_new(), g_sequence_new(NULL), 0}, sizeof *pool);
        g_hash_table_insert(scheduler->pools, g_strdup(name), pool);
    }
    return pool;
}

static void join(ff_scheduler_t *scheduler, ff_peer_t *worker, char *name) {
    ff_pool_t *pool = find_or_add(scheduler, name);
    if (!g_ptr_array_find(pool->workers, worker, NULL))
        g_ptr_array_add(pool->workers, worker);
    pool->idle_beats = 0;
    g_free(name);
}

void ff_pools_join(ff_scheduler_t *scheduler, ff_peer_t *worker, const ff_message_t *hello) {
    const Framefold__Header *header = &hello->header;
    if (worker->version == 1)
        join(scheduler, worker, ff_pool_name_of_version1(header->algorithm_version));
    for (size_t i = 0; worker->version > 1 && i < header->n_abilities; i++)
        join(scheduler, worker, ff_pool_name(header->abilities[i]->kind, header->abilities[i]->tool));
}

void ff_pools_leave(ff_scheduler_t *scheduler, ff_peer_t *worker) {
    g_autoptr(GList) pools = g_hash_table_get_values(scheduler->pools);
    for (GList *node = pools; node; node = node->next)
        g_ptr_array_remove(((ff_pool_t *)node->data)->workers, worker);
}

bool ff_pools_accept(ff_scheduler_t *scheduler, const ff_waiter_t *waiter) {
    bool may_be_starting = scheduler->workers->len == 0 &&
                           g_hash_table_size(scheduler->pools) < MAX_AWAITED_POOLS &&
                           (waiter->client->is_patient || scheduler->tally->beats < FF_WAITING_BEATS);
    const ff_pool_t *pool = may_be_starting ? find_or_add(scheduler, waiter->ability)
                                            : g_hash_table_lookup(scheduler->pools, waiter->ability);
    return pool && pool->idle_beats < FF_WAITING_BEATS;
}

/* A worker whose revoked jobs do not end has threads that are stuck. */
static bool can_work(const ff_pool_t *pool) {
    for (guint i = 0; i < pool->workers->len; i++) {
        const ff_peer_t *worker = pool->workers->pdata[i];
        if (!worker->broken && worker->revoked < worker->credit)
            return true;
    }
    return false;
}

static bool waits_for(const ff_waiter_t *waiter, const void *name) {
    return waiter->job && g_str_equal(waiter->ability, name);
}

static gboolean age(void *name, void *value, void *context) {
    ff_pool_t *pool = value;
    ff_scheduler_t *scheduler = context;
    pool->idle_beats = can_work(pool) ? 0 : pool->idle_beats + 1;
    for (guint i = 0; pool->idle_beats == FF_WAITING_BEATS && i < scheduler->clients->len; i++)
        ff_jobs_turn_away(scheduler, scheduler->clients->pdata[i], FF_ENDING_NO_WORKER, waits_for, name);
    return pool->idle_beats >= FF_WAITING_BEATS + REFUSING_BEATS && pool->workers->len == 0;
}

void ff_pools_age(ff_scheduler_t *scheduler) {
    g_hash_table_foreach_remove(scheduler->pools, age, scheduler);
}
