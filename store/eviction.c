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
    const ff_txn_t *txn;
    ff_store_table_t table;
    uint64_t stride;
    uint64_t seen;
    sample_t *samples; /* stb_ds array */
} survey_t;

typedef struct {
    ff_store_table_t table;
    ff_time_t cutoff;
    GBytes *next; /* the key at which the next step begins; NULL before the first */
    bool finished;
    uint64_t removed;
} sweep_t;

static uint64_t size_of(const ff_quota_t *quota, ff_store_table_t table) {
    return table == FF_TABLE_HISTORY ? ff_quota_history_bytes(quota) : ff_quota_size(quota);
}

static uint64_t limit_of(const ff_quota_t *quota, ff_store_table_t table) {
    return table == FF_TABLE_HISTORY ? ff_quota_history_limit(quota) : quota->max_size;
}

/* How much must still go. */
static uint64_t excess_of(const ff_quota_t *quota, ff_store_table_t table) {
    uint64_t size = size_of(quota, table);
    return size - MIN(size, ff_low_water(limit_of(quota, table)));
}

static ff_time_t time_of(const ff_txn_t *txn, ff_store_table_t table, MDB_val key) {
    return ff_txn_get_number(txn, table == FF_TABLE_HISTORY ? FF_TABLE_HISTORY : FF_TABLE_USES, key);
}

static int is_over_limit(ff_database_t *database, ff_store_table_t table, bool *over) {
    g_auto(ff_txn_t) txn = {0};
    ff_quota_t quota;
    int status = ff_quota_read(&quota, &txn, database);
    *over = status == 0 && size_of(&quota, table) > limit_of(&quota, table);
    return status;
}

static void take_sample(MDB_val key, MDB_val value, void *context) {
    survey_t *survey = context;
    if (survey->seen++ % survey->stride != 0)
        return;
    sample_t sample = {time_of(survey->txn, survey->table, key),
                       ff_quota_cost(survey->table, value.mv_size) * survey->stride};
    arrput(survey->samples, sample);
}

static int compare_times(const void *a, const void *b) {
    return FF_COMPARE(((const sample_t *)a)->time, ((const sample_t *)b)->time);
}

/* Finishes the sweep if nothing must go. */
static int find_cutoff(ff_database_t *database, sweep_t *sweep) {
    g_auto(ff_txn_t) txn = {0};
    ff_quota_t quota;
    int status = ff_quota_read(&quota, &txn, database);
    if (status != 0)
        return status;
    uint64_t excess = excess_of(&quota, sweep->table);
    survey_t survey = {&txn, sweep->table, .stride = ff_txn_count(&txn, sweep->table) / MAX_SAMPLES + 1};
    if (excess > 0)
        status = ff_txn_each(&txn, sweep->table, take_sample, &survey);
    if (excess > 0 && status == 0 && sweep->table == FF_TABLE_RESULTS) {
        survey.stride = ff_txn_count(&txn, FF_TABLE_MEMOS) / MAX_SAMPLES + 1;
        status = ff_txn_each(&txn, FF_TABLE_MEMOS, take_sample, &survey);
    }
    sweep->finished = !survey.samples;
    FF_SORT(survey.samples, compare_times);
    for (size_t i = 0; i < arrlenu(survey.samples) && excess > 0; i++) {
        sweep->cutoff = survey.samples[i].time;
        excess -= MIN(excess, survey.samples[i].cost);
    }
    arrfree(survey.samples);
    return status;
}

/* Does all but delete the record itself. History notes a result, to explain its next miss. */
static int prepare_removal(ff_quota_t *quota, ff_store_table_t table, MDB_val key, MDB_val record) {
    const ff_txn_t *txn = quota->txn;
    if (key.mv_size != FF_DIGEST_SIZE || !ff_quota_release(quota, table, record))
        return MDB_CORRUPTED;
    ff_fact_t fact = ff_fact_of_key(key.mv_data);
    int status = mdb_del(txn->mdb, txn->tables[FF_TABLE_USES], &key, NULL);
    if (status != 0 && status != MDB_NOTFOUND)
        return status;
    return table == FF_TABLE_RESULTS ? ff_fact_write(txn, &fact, g_get_real_time()) : 0;
}

static int remove_some(ff_quota_t *quota, sweep_t *sweep) {
    const ff_txn_t *txn = quota->txn;
    g_autoptr(GBytes) first = g_steal_pointer(&sweep->next);
    g_autoptr(MDB_cursor) cursor = NULL;
    MDB_val key = {0};
    MDB_val value;
    if (first)
        key.mv_data = (void *)g_bytes_get_data(first, &key.mv_size);
    int status = mdb_cursor_open(txn->mdb, txn->tables[sweep->table], &cursor);
    if (status == 0)
        status = mdb_cursor_get(cursor, &key, &value, first ? MDB_SET_RANGE : MDB_FIRST);

    uint64_t most = sweep->table == FF_TABLE_HISTORY ? UINT64_MAX : ff_quota_records_per_commit(quota);
    uint64_t last_removal = sweep->removed + MIN(most, MAX_REMOVALS_PER_STEP);
    for (int visits = 0; status == 0 && excess_of(quota, sweep->table) > 0; visits++) {
        if (visits == VISITS_PER_STEP || sweep->removed == last_removal) {
            sweep->next = g_bytes_new(key.mv_data, key.mv_size);
            return first && g_bytes_compare(sweep->next, first) <= 0 ? MDB_CORRUPTED : 0;
        }
        if (time_of(txn, sweep->table, key) <= sweep->cutoff) {
            status = sweep->table == FF_TABLE_HISTORY ? 0 : prepare_removal(quota, sweep->table, key, value);
            if (status == 0)
                status = mdb_cursor_del(cursor, 0);
            sweep->removed++;
        }
        if (status == 0)
            status = mdb_cursor_get(cursor, &key, &value, MDB_NEXT);
    }
    sweep->finished = sweep->table != FF_TABLE_RESULTS || excess_of(quota, sweep->table) == 0;
    if (!sweep->finished)
        sweep->table = FF_TABLE_MEMOS;
    return status == MDB_NOTFOUND ? 0 : status;
}

/* The quota is read anew, so processes that evict at the same time do not remove twice as much. */
static int take_step(ff_database_t *database, sweep_t *sweep) {
    g_auto(ff_txn_t) txn = {0};
    ff_quota_t quota;
    int status = ff_quota_edit(&quota, &txn, database);
    if (status == 0)
        status = remove_some(&quota, sweep);
    return status == 0 ? ff_quota_commit(&quota) : status;
}

static int evict_from(ff_database_t *database, ff_store_table_t table) {
    bool more = false;
    int status = is_over_limit(database, table, &more);
    if (more && table == FF_TABLE_RESULTS)
        status = ff_uses_absorb_log(database);
    while (status == 0 && more) { /* a sample may give too early a cutoff */
        sweep_t sweep = {.table = table};
        status = find_cutoff(database, &sweep);
        while (status == 0 && !sweep.finished)
            status = take_step(database, &sweep);
        g_clear_pointer(&sweep.next, g_bytes_unref);
        more = sweep.removed > 0;
    }
    return status;
}

int ff_evict(ff_database_t *database) {
    int status = evict_from(database, FF_TABLE_RESULTS); /* first, since it adds facts */
    return status == 0 ? evict_from(database, FF_TABLE_HISTORY) : status;
}
