#include "tools/stats/distribution.h"

#include "proto/array.h"

const ff_percentile_t ff_percentiles[FF_PERCENTILES] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};

void ff_distribution_add(ff_distribution_t *distribution, int64_t value) {
    distribution->count++;
    if (value == 0) {
        distribution->zeros++;
        return;
    }
    if (!distribution->places)
        distribution->places = g_hash_table_new(NULL, NULL);
    gpointer key = GSIZE_TO_POINTER(value);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(distribution->places, key));
    if (place == 0) {
        arrput(distribution->tallies, (ff_tally_t){.value = value});
        place = FF_COUNT(distribution->tallies);
        g_hash_table_insert(distribution->places, key, GUINT_TO_POINTER(place));
    }
    distribution->tallies[place - 1].count++;
}

static int by_value(const void *a, const void *b) {
    return FF_COMPARE(((const ff_tally_t *)a)->value, ((const ff_tally_t *)b)->value);
}

static ff_tally_t *sorted_tallies(const ff_distribution_t *distribution) {
    ff_tally_t *tallies = NULL;
    arrput(tallies, ((ff_tally_t){0, distribution->zeros}));
    FF_APPEND_ALL(tallies, distribution->tallies);
    FF_SORT(tallies, by_value);
    return tallies;
}

void ff_distribution_percentiles(const ff_distribution_t *distribution, int64_t values[FF_PERCENTILES]) {
    ff_tally_t *tallies = sorted_tallies(distribution);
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
    ff_tally_t *tallies = sorted_tallies(distribution);
    unsigned bucket = 0;
    FF_EACH (tally, tallies) {
        while (bucket < FF_BUCKETS - 1 && (uint64_t)tally->value > ff_bucket_limit(bucket))
            bucket++;
        counts[bucket] += tally->count;
    }
    arrfree(tallies);
}

void ff_distribution_clear(ff_distribution_t *distribution) {
    g_clear_pointer(&distribution->places, g_hash_table_unref);
    arrfree(distribution->tallies);
}
