/* No index orders the entries by age, since each hit would have to keep it up. An eviction frees a tenth of
 * the cap, which pays for two walks over a table: one finds the time up to which entries must go, and one
 * removes them. The second takes many small transactions, so that other writers get their turn and LMDB has
 * few pages to copy at once. */
#include "store/eviction.h"

#include "proto/array.h"
#include "store/fact.h"
#include "store/quota.h"
#include "store/uses.h"

enum {
    MAX_SAMPLES = 1 << 16, /* the order is exact up to so many entries */
    VISITS_PER_STEP = 1 << 14,
    MAX_REMOVALS_PER_STEP = 1 << 10,
};

typedef struct {
    ff_time_t time;
    uint64_t cost;
} sample_t;

typedef struct {
    ff_store_table_t table;
    ff_time_t cutoff;
    ff_digest_t next; /* the key at which the next step begins */
    bool finished;
    uint64_t removed;
} sweep_t;

/* How much must still go. */
static uint64_t excess_of(const ff_quota_t *quota, ff_store_table_t table) {
    uint64_t size = ff_quota_size(quota, table);
    return size - MIN(size, FF_LOW_WATER(ff_quota_limit(quota, table)));
}

static ff_time_t time_of(const ff_txn_t *txn, ff_store_table_t table, MDB_val key) {
    return ff_txn_get_number(txn, table == FF_TABLE_HISTORY ? FF_TABLE_HISTORY : FF_TABLE_USES, key);
}

static int take_samples(const ff_txn_t *txn, ff_store_table_t table, sample_t **samples) {
    uint64_t stride = ff_txn_count(txn, table) / MAX_SAMPLES + 1;
    g_auto(ff_walk_t) walk = {0};
    FF_WALK_ALL (&walk, txn, table)
        if (walk.steps_left % stride == 0)
            arrput(*samples, ((sample_t){time_of(txn, table, walk.key),
                                         ff_quota_cost(table, walk.record.mv_size) * stride}));
    return ff_walk_status(&walk);
}

static int compare_times(const void *a, const void *b) {
    return FF_COMPARE(((const sample_t *)a)->time, ((const sample_t *)b)->time);
}

/* Finishes the sweep if nothing must go. */
static int find_cutoff(ff_store_t *store, sweep_t *sweep) {
    g_auto(ff_quota_t) quota = {0};
    sample_t *samples = NULL;
    int status = ff_quota_begin(&quota, store, ff_txn_read);
    uint64_t excess = status == 0 ? excess_of(&quota, sweep->table) : 0;
    if (excess > 0)
        status = take_samples(&quota.txn, sweep->table, &samples);
    if (excess > 0 && status == 0 && sweep->table == FF_TABLE_RESULTS)
        status = take_samples(&quota.txn, FF_TABLE_MEMOS, &samples);
    sweep->finished = !samples;
    FF_SORT(samples, compare_times);
    for (size_t i = 0; i < arrlenu(samples) && excess > 0; i++) {
        sweep->cutoff = samples[i].time;
        excess -= MIN(excess, samples[i].cost);
    }
    arrfree(samples);
    return status;
}

/* History notes a result that goes, to explain its next miss. */
static void remove_entry(ff_quota_t *quota, ff_store_table_t table, ff_walk_t *walk) {
    if (table != FF_TABLE_HISTORY) {
        quota->record_bytes -= MIN(quota->record_bytes, ff_quota_cost(table, walk->record.mv_size));
        mdb_del(quota->txn.mdb, quota->txn.tables[FF_TABLE_USES], &walk->key, NULL);
    }
    if (table == FF_TABLE_RESULTS)
        walk->status = ff_fact_write_key(&quota->txn, walk->key.mv_data);
    if (walk->status == 0)
        ff_walk_delete(walk);
}

static int remove_some(ff_quota_t *quota, sweep_t *sweep) {
    ff_store_table_t table = sweep->table;
    size_t key_size = table == FF_TABLE_HISTORY ? sizeof(ff_fact_t) : sizeof sweep->next;
    uint64_t most = table == FF_TABLE_HISTORY ? UINT64_MAX : ff_quota_records_per_commit(quota);
    uint64_t last_removal = sweep->removed + MIN(most, MAX_REMOVALS_PER_STEP);
    g_auto(ff_walk_t) walk = {0};
    ff_walk_start(&walk, &quota->txn, table, (MDB_val){key_size, &sweep->next});
    for (int visits = 0; walk.status == 0 && excess_of(quota, table) > 0; visits++, ff_walk_step(&walk)) {
        if (walk.key.mv_size != key_size)
            return MDB_CORRUPTED;
        if (visits == VISITS_PER_STEP || sweep->removed == last_removal) {
            bool advances = memcmp(walk.key.mv_data, &sweep->next, key_size) > 0;
            memcpy(&sweep->next, walk.key.mv_data, key_size);
            return advances ? 0 : MDB_CORRUPTED;
        }
        if (time_of(&quota->txn, table, walk.key) <= sweep->cutoff) {
            remove_entry(quota, table, &walk);
            sweep->removed++;
        }
    }
    /* The memos follow the results, with the same cutoff. */
    bool finished = table != FF_TABLE_RESULTS || excess_of(quota, table) == 0;
    *sweep = (sweep_t){FF_TABLE_MEMOS, sweep->cutoff, .finished = finished, .removed = sweep->removed};
    return ff_walk_status(&walk);
}

/* The quota is read anew, so processes that evict at the same time do not remove twice as much. */
static int take_step(ff_store_t *store, sweep_t *sweep) {
    g_auto(ff_quota_t) quota = {0};
    int status = ff_quota_begin(&quota, store, ff_txn_write);
    if (status == 0)
        status = remove_some(&quota, sweep);
    return status == 0 ? ff_quota_commit(&quota) : status;
}

static int evict_from(ff_store_t *store, ff_store_table_t table) {
    ff_quota_t quota = {0};
    int status = ff_quota_begin(&quota, store, ff_txn_read);
    bool more = status == 0 && ff_quota_size(&quota, table) > ff_quota_limit(&quota, table);
    ff_quota_end(&quota);
    if (more && table == FF_TABLE_RESULTS)
        status = ff_uses_absorb_log(store);
    while (status == 0 && more) { /* a sample may give too early a cutoff */
        sweep_t sweep = {.table = table};
        status = find_cutoff(store, &sweep);
        while (status == 0 && !sweep.finished)
            status = take_step(store, &sweep);
        more = sweep.removed > 0;
    }
    return status;
}

int ff_evict(ff_store_t *store) {
    int status = evict_from(store, FF_TABLE_RESULTS); /* first, since it adds facts */
    return status == 0 ? evict_from(store, FF_TABLE_HISTORY) : status;
}
