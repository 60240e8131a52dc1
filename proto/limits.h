/* Sizes past which a file, a job or a function is refused. docs/limits.md states them. */
#pragma once

#include <stdint.h>

enum {
    FF_MAX_BODY_BYTES = 256 << 20, /* the inputs of one job, or its compressed outcome */
    FF_MAX_INSTRUCTIONS = 1 << 23,
    FF_MAX_BLOCKS = 1 << 20,
    FF_MAX_VREGS = 1 << 23,
    FF_MAX_OBJECTS = 1 << 16,
    FF_MAX_NAMES = 1 << 15,
    FF_MAX_SYMBOLS = 1 << 24,
    FF_MAX_ALIGNMENT = 1 << 30,
};

/* How long the packer searches. */
enum {
    FF_DEFAULT_EFFORT = 10,
    FF_MAX_EFFORT = 10000,
};

#define FF_MAX_FILE_BYTES ((size_t)INT32_MAX)

/* Private addresses have 32 bits. This bounds the size and the offset of a frame object. */
#define FF_MAX_OBJECT_BYTES ((int64_t)UINT32_MAX)

/* Liveness takes a bit for each block and frame object. */
#define FF_MAX_BLOCKS_TIMES_OBJECTS ((size_t)1 << 31)
