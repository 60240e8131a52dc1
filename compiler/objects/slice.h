/* Bytes that belong to someone else, at any alignment. */
#pragma once

#include "proto/error.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} ff_slice_t;

static inline bool ff_slice_holds(ff_slice_t slice, uint64_t offset, uint64_t size) {
    return offset <= slice.size && size <= slice.size - offset;
}

static inline ff_slice_t ff_slice_from(ff_slice_t slice, size_t offset) {
    return (ff_slice_t){slice.data + offset, slice.size - offset};
}

static inline bool ff_slice_begins(ff_slice_t slice, const char *magic) {
    return slice.size >= strlen(magic) && memcmp(slice.data, magic, strlen(magic)) == 0;
}

static inline uint64_t ff_little_endian(const uint8_t *data, size_t size) {
    uint64_t value = 0;
    memcpy(&value, data, size);
    return GUINT64_FROM_LE(value);
}
