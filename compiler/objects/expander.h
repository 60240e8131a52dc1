/* Expands a zlib or Zstandard stream piece by piece, so that no more than a piece is in memory. */
#pragma once

#include "compiler/objects/slice.h"

typedef struct ff_expander ff_expander_t;

/* Other bytes may follow the stream. */
ff_expander_t *ff_expander_new(ff_slice_t compressed, bool is_zstd);
void ff_expander_free(ff_expander_t *expander);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_expander_t, ff_expander_free)

/* Exactly so many bytes. A NULL buffer drops them. Errors are bare causes. */
bool ff_expander_read(ff_expander_t *expander, void *buffer, uint64_t size, GError **error);

/* Fails unless the stream ends here. Gives how many compressed bytes it had. */
bool ff_expander_finish(ff_expander_t *expander, size_t *used, GError **error);
