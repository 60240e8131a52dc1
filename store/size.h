/* A store's size cap, as people write it. */
#pragma once

#include "proto/error.h"

#include <stdint.h>

#define FF_DEFAULT_MAX_SIZE ((uint64_t)5 << 30)
#define FF_LARGEST_MAX_SIZE ((uint64_t)128 << 30)

/* Reads "4096", "500M", "1.5g", "20 KB" or "5GiB"; every unit is a power of 1024. Fails with FF_ERROR_USAGE,
 * also for 0 and past FF_LARGEST_MAX_SIZE. */
bool ff_size_parse(const char *text, uint64_t *bytes, GError **error);
