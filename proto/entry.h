/* What a label holds of one function at one stage. docs/statistics.md says how entries are told apart. */
#pragma once

#include "proto/arena.h"
#include "proto/key.h"
#include "proto/measure.h"

enum {
    FF_MAX_LABEL_BYTES = 255,
    FF_MAX_ENTRY_NAME_BYTES = 1 << 20, /* of an entry's four names and its tuning together */
    FF_KEPT_PER_STAGE = 10,            /* how many of its largest frames a label keeps the bodies of */
    FF_MAX_KEPT_BODY_BYTES = 16 << 20,
    FF_MAX_KEPT_VARIABLE_BYTES = 1 << 20,
};

/* No figure or saving is further from zero. It is the largest frame that limits.h allows. */
#define FF_MAX_FIGURE ((int64_t)1 << 48)

/* It owns nothing. No name is NULL, and each string may hold any byte but NUL. */
typedef struct {
    const char *module;   /* the file's path below the corpus, without its extensions and its stage */
    const char *corpus;   /* the last part of the corpus folder's path; it only tells equal modules apart */
    const char *function; /* as the linker knows it */
    const char *gpu;      /* the whole target ID where it is known, such as gfx90a:xnack- */
    const char *tuning;   /* the options that won, with spaces between; NULL if the kernel is not tuned */
    ff_stage_t stage;
    ff_digest_t key;                   /* equal keys mean the same code, whatever the corpus */
    uint32_t wave_size;                /* 0 if unknown */
    bool failed;                       /* then the figures are zero */
    ff_figures_t figures;              /* zero at FF_STAGE_FINAL */
    uint64_t stored[FF_MEASURE_COUNT]; /* each value plus one, so that zero is an absent measure */
} ff_entry_t;

/* For a measure of FF_SOURCE_STORED. One of FF_AT_FINAL describes the kernel, whichever entry holds it. */
static inline void ff_entry_set(ff_entry_t *entry, ff_measure_t measure, uint64_t value) {
    entry->stored[measure] = MIN(value, (uint64_t)FF_MAX_FIGURE + 1) + 1; /* ff_entry_check() sees excess */
}

/* What ff_entry_set() was given, or FF_UNKNOWN. */
static inline int64_t ff_entry_get(const ff_entry_t *entry, ff_measure_t measure) {
    return (int64_t)entry->stored[measure] - 1;
}

/* Only a tuned kernel stores this measure. Any other counts at its own scratch. */
static inline int64_t ff_entry_plain_scratch(const ff_entry_t *entry) {
    return ff_entry_get(entry, entry->tuning ? FF_MEASURE_SCRATCH_PLAIN : FF_MEASURE_SCRATCH);
}

/* Stands for a module, function and GPU, in every label and on every machine. Order them with memcmp(). */
typedef struct {
    uint8_t module[8]; /* first, so that the entries of one file lie together */
    uint8_t function[16];
} ff_function_id_t;

ff_function_id_t ff_entry_function_id(const ff_entry_t *entry);

/* One block that holds the strings too. Free it with g_free(). */
ff_entry_t *ff_entry_copy(const ff_entry_t *entry);

/* Positive if `a` is the larger frame: by frame_after, and then by frame_before. */
int ff_frame_compare(const ff_figures_t *a, const ff_figures_t *b);

/* Fails with FF_ERROR_INPUT if the entry is past a limit. */
bool ff_entry_check(const ff_entry_t *entry, GError **error);

/* Fails with FF_ERROR_USAGE unless the name has 1 to FF_MAX_LABEL_BYTES bytes. */
bool ff_label_check_name(const char *name, GError **error);

/* Of an entry that passes ff_entry_check(). */
GBytes *ff_entry_encode(const ff_entry_t *entry);

/* Takes any bytes, and checks the entry. It skips unknown measures. Its names live in the arena. */
bool ff_entry_decode(ff_arena_t *arena, ProtobufCBinaryData bytes, ff_entry_t *entry, GError **error);
