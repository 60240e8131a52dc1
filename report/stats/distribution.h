/* Exact percentiles and histograms. Only the rare values of 64 Ki or more take memory each. */
#pragma once

#include <stdint.h>

enum {
    FF_BUCKETS = 64,
    FF_PERCENTILES = 4,
};

/* Zero is an empty one. The arrays are stb_ds arrays. */
typedef struct {
    uint64_t count;
    uint64_t *small; /* how often each value came */
    int64_t *large;  /* the values themselves */
} ff_distribution_t;

typedef struct {
    const char *name;
    unsigned percent;
} ff_percentile_t;

/* Those that reports show. The last is the maximum. */
extern const ff_percentile_t ff_percentiles[FF_PERCENTILES];

/* `value` is not negative. */
void ff_distribution_add(ff_distribution_t *distribution, int64_t value);

/* By nearest rank, so each is a value that was added; all 0 if none was. */
void ff_distribution_percentiles(const ff_distribution_t *distribution, int64_t values[FF_PERCENTILES]);

/* Bucket 0 holds the zeros, and each other what is above the last one's limit and at most its own. */
void ff_distribution_buckets(const ff_distribution_t *distribution, uint64_t counts[FF_BUCKETS]);

/* 0, and then the powers of two. */
static inline uint64_t ff_bucket_limit(unsigned bucket) {
    return bucket ? (uint64_t)1 << (bucket - 1) : 0;
}

void ff_distribution_clear(ff_distribution_t *distribution);
