#include "report/stats/distribution.h"

#include "proto/array.h"

const ff_percentile_t ff_percentiles[FF_PERCENTILES] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};

enum {
    SMALL_VALUES = 1 << 16,
};

typedef struct {
    int64_t value;
    uint64_t count;
} tally_t;

void ff_distribution_add(ff_distribution_t *distribution, int64_t value) {
    distribution->count++;
    if (value >= SMALL_VALUES) {
        arrput(distribution->large, value);
        return;
    }
    while (FF_COUNT(distribution->small) <= value)
        arrput(distribution->small, 0);
    distribution->small[value]++;
}

static int by_value(const void *a, const void *b) {
    return FF_COMPARE(((const tally_t *)a)->value, ((const tally_t *)b)->value);
}

static tally_t *sorted_tallies(const ff_distribution_t *distribution) {
    tally_t *tallies = NULL;
    FF_EACH (count, distribution->small)
        if (*count > 0)
            arrput(tallies, ((tally_t){count - distribution->small, *count}));
    FF_EACH (value, distribution->large)
        arrput(tallies, ((tally_t){*value, 1}));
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
    arrfree(distribution->small);
    arrfree(distribution->large);
}
