#include "tools/stats/distribution.h"

#include "proto/array.h"

const ff_percentile_t ff_percentiles[FF_PERCENTILES] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};

typedef struct {
    int64_t value; /* first, for g_int64_hash() */
    uint64_t count;
} tally_t;

void ff_distribution_add(ff_distribution_t *distribution, int64_t value) {
    if (!distribution->counts)
        distribution->counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    tally_t *tally = g_hash_table_lookup(distribution->counts, &value);
    if (!tally) {
        tally = g_memdup2(&(tally_t){.value = value}, sizeof *tally);
        g_hash_table_add(distribution->counts, tally);
    }
    tally->count++;
    distribution->count++;
}

static int by_value(const void *a, const void *b) {
    return FF_COMPARE(((const tally_t *)a)->value, ((const tally_t *)b)->value);
}

static tally_t *sorted_tallies(const ff_distribution_t *distribution) {
    if (!distribution->counts)
        return NULL;
    tally_t *tallies = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, distribution->counts);
    for (gpointer tally = NULL; g_hash_table_iter_next(&iterator, &tally, NULL);)
        arrput(tallies, *(tally_t *)tally);
    FF_SORT(tallies, by_value);
    return tallies;
}

void ff_distribution_percentiles(const ff_distribution_t *distribution, int64_t values[FF_PERCENTILES]) {
    memset(values, 0, FF_PERCENTILES * sizeof *values);
    tally_t *tallies = sorted_tallies(distribution);
    uint64_t seen = 0;
    size_t next = 0;
    FF_EACH (tally, tallies) {
        seen += tally->count;
        while (next < FF_PERCENTILES && 100 * seen >= ff_percentiles[next].percent * distribution->count)
            values[next++] = tally->value;
    }
    arrfree(tallies);
}

void ff_distribution_buckets(const ff_distribution_t *distribution, uint64_t counts[FF_BUCKETS]) {
    memset(counts, 0, FF_BUCKETS * sizeof *counts);
    tally_t *tallies = sorted_tallies(distribution);
    unsigned bucket = 0;
    FF_EACH (tally, tallies) {
        while (bucket < FF_BUCKETS - 1 && (uint64_t)tally->value > ff_bucket_limit(bucket))
            bucket++;
        counts[bucket] += tally->count;
    }
    arrfree(tallies);
}

void ff_distribution_clear(ff_distribution_t *distribution) {
    g_clear_pointer(&distribution->counts, g_hash_table_unref);
}
