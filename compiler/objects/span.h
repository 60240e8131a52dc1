/* Bytes that belong to someone else, at any alignment. */
#pragma once

#include "proto/error.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} ff_span_t;

static inline bool ff_span_holds(ff_span_t span, uint64_t offset, uint64_t size) {
    return offset <= span.size && size <= span.size - offset;
}

static inline ff_span_t ff_span_from(ff_span_t span, size_t offset) {
    return (ff_span_t){span.data + offset, span.size - offset};
}

static inline bool ff_span_begins(ff_span_t span, const char *magic) {
    return span.size >= strlen(magic) && memcmp(span.data, magic, strlen(magic)) == 0;
}

static inline uint64_t ff_little_endian(const uint8_t *data, size_t size) {
    uint64_t value = 0;
    memcpy(&value, data, size);
    return GUINT64_FROM_LE(value);
}
