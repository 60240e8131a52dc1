#include "store/record.h"

#include "proto/limits.h"

#include <string.h>
#include <xxhash.h>

enum {
    MAX_KEY_BYTES = 511, /* LMDB takes no longer one */
};

/* It covers the key, so that a record whose key was damaged answers for no other function. */
static XXH64_canonical_t checksum(MDB_val key, const void *payload, size_t size) {
    XXH64_canonical_t sum;
    XXH64_canonicalFromHash(&sum, XXH3_64bits_withSeed(payload, size, XXH3_64bits(key.mv_data, key.mv_size)));
    return sum;
}

bool ff_record_open(MDB_val key, MDB_val record, MDB_val *payload) {
    if (key.mv_size > MAX_KEY_BYTES || record.mv_size < FF_CHECKSUM_BYTES ||
        record.mv_size - FF_CHECKSUM_BYTES > FF_MAX_BODY_BYTES)
        return false;
    *payload = (MDB_val){record.mv_size - FF_CHECKSUM_BYTES, (char *)record.mv_data + FF_CHECKSUM_BYTES};
    XXH64_canonical_t sum = checksum(key, payload->mv_data, payload->mv_size);
    return memcmp(record.mv_data, &sum, sizeof sum) == 0;
}

int ff_record_get(const ff_txn_t *txn, ff_store_table_t table, MDB_val key, MDB_val *payload) {
    MDB_val record;
    int status = mdb_get(txn->mdb, txn->tables[table], &key, &record);
    if (status != 0)
        return status;
    return ff_record_open(key, record, payload) ? 0 : MDB_CORRUPTED;
}

int ff_record_put(const ff_txn_t *txn, ff_store_table_t table, MDB_val key, GBytes *payload) {
    size_t size = 0;
    const void *data = g_bytes_get_data(payload, &size);
    XXH64_canonical_t sum = checksum(key, data, size);
    MDB_val record = {sizeof sum + size, NULL};
    int status = mdb_put(txn->mdb, txn->tables[table], &key, &record, MDB_RESERVE);
    if (status != 0)
        return status;
    memcpy(record.mv_data, &sum, sizeof sum);
    if (size > 0)
        memcpy((char *)record.mv_data + sizeof sum, data, size);
    return 0;
}
