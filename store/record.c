#include "store/record.h"

#include "proto/limits.h"

#include <string.h>
#include <xxhash.h>

/* It covers the key, so that a record whose key was damaged answers for no other function. */
static XXH64_canonical_t checksum(const ff_digest_t *key, const void *payload, size_t size) {
    XXH64_canonical_t sum;
    XXH64_canonicalFromHash(&sum, XXH3_64bits_withSeed(payload, size, XXH3_64bits(key, sizeof *key)));
    return sum;
}

GBytes *ff_record_read(MDB_txn *txn, MDB_dbi table, const ff_digest_t *key) {
    MDB_val name = {sizeof *key, (void *)key};
    MDB_val record;
    XXH64_canonical_t sum;
    if (mdb_get(txn, table, &name, &record) != 0 || record.mv_size < sizeof sum ||
        record.mv_size - sizeof sum > FF_MAX_BODY_BYTES)
        return NULL;
    const char *payload = (const char *)record.mv_data + sizeof sum;
    size_t size = record.mv_size - sizeof sum;
    sum = checksum(key, payload, size);
    return memcmp(record.mv_data, &sum, sizeof sum) == 0 ? g_bytes_new(payload, size) : NULL;
}

int ff_record_write(MDB_txn *txn, MDB_dbi table, const ff_digest_t *key, GBytes *payload) {
    size_t size = 0;
    const void *data = g_bytes_get_data(payload, &size);
    XXH64_canonical_t sum = checksum(key, data, size);
    MDB_val name = {sizeof *key, (void *)key};
    MDB_val record = {sizeof sum + size, NULL};
    int status = mdb_put(txn, table, &name, &record, MDB_RESERVE);
    if (status != 0)
        return status;
    memcpy(record.mv_data, &sum, sizeof sum);
    if (size > 0)
        memcpy((char *)record.mv_data + sizeof sum, data, size);
    return 0;
}
