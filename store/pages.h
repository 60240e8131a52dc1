/* All that we know of LMDB's page layout. LMDB trusts its pages, has no function that checks them, and turns
 * some damage into a wrong write long before it crashes. Private to store/. */
#pragma once

#include <lmdb.h>
#include <stdbool.h>

enum {
    FF_PAGE_BYTES = 4096,
    FF_PAGE_HEADER_BYTES = 16,
    FF_MAX_INLINE_BYTES = 1998, /* a longer value of a digest gets overflow pages */
};

/* Whether every page of that data.mdb is either well formed and in one tree, or free. If others may write,
 * hold a read transaction meanwhile. Safe in a signal handler. */
bool ff_pages_are_sound(int fd);

/* To delete a long value, LMDB frees as many pages as the first of them says: other values' pages, or
 * billions. False if that number is wrong, and the value must not be deleted or replaced. */
bool ff_pages_may_be_freed(MDB_val value);

/* Where in the file the overflow pages of a value end, or 0 if it may have none. */
size_t ff_pages_end(MDB_val value);
