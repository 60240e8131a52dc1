/* What a label holds of one function at one stage. docs/statistics.md says how entries are told apart. */
#pragma once

#include "proto/arena.h"
#include "proto/key.h"
#include "proto/result.h"

enum {
    FF_MAX_LABEL_BYTES = 255,
    FF_MAX_ENTRY_NAME_BYTES = 1 << 20, /* of an entry's four names together */
    FF_KEPT_PER_STAGE = 10,            /* how many of its largest frames a label keeps the bodies of */
    FF_MAX_KEPT_BODY_BYTES = 16 << 20,
};

/* No figure or saving is further from zero. It is the largest frame that limits.h allows. */
#define FF_MAX_FIGURE ((int64_t)1 << 48)

/* It owns nothing. No string is NULL, and each may hold any byte but NUL. */
typedef struct {
    const char *module;   /* the file's path below the corpus, without its extensions and its stage */
    const char *corpus;   /* the last part of the corpus folder's path; it only tells equal modules apart */
    const char *function; /* as the linker knows it */
    const char *gpu;
    ff_stage_t stage;
    ff_digest_t key;
    uint32_t wave_size; /* 0 if unknown */
    bool failed;        /* then the figures are zero */
    bool has_scratch;   /* only the compiler knows it, and only of a kernel */
    uint64_t scratch;   /* bytes per lane that the finished kernel asks for, its callees included */
    ff_figures_t figures;
} ff_entry_t;

/* Stands for a module, function and GPU, in every label and on every machine. Order them with memcmp(). */
typedef struct {
    uint8_t module[8]; /* first, so that the entries of one file lie together */
    uint8_t function[16];
} ff_function_id_t;

ff_function_id_t ff_entry_function_id(const ff_entry_t *entry);

/* One block that holds the names too. Free it with g_free(). */
ff_entry_t *ff_entry_copy(const ff_entry_t *entry);

/* Positive if `a` is the larger frame: by frame_after, and then by frame_before. */
int ff_frame_compare(const ff_figures_t *a, const ff_figures_t *b);

/* Fails with FF_ERROR_INPUT if the entry is past a limit. */
bool ff_entry_check(const ff_entry_t *entry, GError **error);

/* Fails with FF_ERROR_USAGE unless the name has 1 to FF_MAX_LABEL_BYTES bytes. */
bool ff_label_check_name(const char *name, GError **error);

/* Of an entry that passes ff_entry_check(). */
GBytes *ff_entry_encode(const ff_entry_t *entry);

/* Takes any bytes, and checks the entry. Its names live in the arena. */
bool ff_entry_decode(ff_arena_t *arena, ProtobufCBinaryData bytes, ff_entry_t *entry, GError **error);
