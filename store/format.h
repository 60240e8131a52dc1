/* The store's format on disk, version 1. Numbers have 8 bytes and are big-endian. Times are microseconds
 * since 1970. A checksum is the 64-bit XXH3 of the payload after it, seeded with the 64-bit XXH3 of the key.
 *
 * Beside LMDB's data.mdb and lock.mdb, the folder has these files:
 *
 *   uses.log  Recent hits, each a key and a time, so that a run with only hits takes no write lock. It moves
 *             into the table `uses` at 256 KiB, and before an eviction.
 *   spare     The room that `cache clear` needs on a full disk.
 *   commit-N  Empty. Transaction N is under way, and may leave data.mdb shorter than its last, unused pages.
 *
 * A tag is the first 8 bytes of a name's SHA-256. A function's id is 8 bytes of the SHA-256 of its module,
 * and then 16 of that of its module, name and GPU, each with a NUL after it. So names of any length fit in a
 * key, a module's entries lie together, and all labels have their functions in one order. */
#pragma once

/* The labels' tables come last. */
typedef enum {
    /* `format` is the text 1. `max-size` is the cap. `record-bytes` and `record-count` are the totals of
     * results and memos, and are counted anew if they are wrong. */
    FF_TABLE_META,
    /* From a key's 32 bytes to a checksum and an outcome of up to 256 MiB. */
    FF_TABLE_RESULTS,
    /* Likewise to a compressed Memo. A store that lacks the table gets it, and older releases ignore it. */
    FF_TABLE_MEMOS,
    /* From a key to the time of its last use. */
    FF_TABLE_USES,
    /* It explains misses, has a fifth of the cap, and never decides a hit. From an 8-byte fingerprint; k, b
     * or i for a key, body or identity; and 4 bytes that stand for the tool for a body, or else zeros; to a
     * time. */
    FF_TABLE_HISTORY,
    /* From a label's name to a checksum and a Label of label.proto. */
    FF_TABLE_LABELS,
    /* From the label's tag, the function's id, a byte for the stage, 8 bytes of the entry's key and the
     * corpus's tag, to a checksum and an Entry. */
    FF_TABLE_LABEL_ENTRIES,
    /* From the same without the corpus's tag to a checksum and a KeptBody. */
    FF_TABLE_LABEL_BODIES,
    FF_TABLE_COUNT,
} ff_store_table_t;
