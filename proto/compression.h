/* Zstandard and gzip, from memory to memory. Both verify checksums, and read several frames in a row. */
#pragma once

#include "proto/error.h"

/* One Zstandard frame, with a checksum. */
GBytes *ff_zstd_compress(GBytes *plain, int level);

/* NULL unless it expands to exactly `size` bytes. */
GBytes *ff_zstd_expand_to(GBytes *compressed, size_t size);

/* These fail with a bare cause, also if they would give more than FF_MAX_FILE_BYTES. */
GBytes *ff_zstd_expand(GBytes *compressed, GError **error);

/* Goes by the first bytes, and gives what is not compressed as it is. Other well-known formats are refused.
 */
GBytes *ff_expand(GBytes *stored, GError **error);
