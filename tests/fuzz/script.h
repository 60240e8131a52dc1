/* A fuzzer's input, taken as a series of choices. Past its end, every byte is 0. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t left;
} ff_script_t;

static inline uint8_t ff_script_byte(ff_script_t *script) {
    if (script->left == 0)
        return 0;
    script->left--;
    return *script->data++;
}

/* A length, and that many bytes. */
static inline GBytes *ff_script_bytes(ff_script_t *script) {
    size_t size = ff_script_byte(script);
    size = MIN(size, script->left);
    script->left -= size;
    script->data += size;
    return g_bytes_new(script->data - size, size);
}
