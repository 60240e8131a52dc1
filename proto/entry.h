/* What a label holds of one function at one stage. docs/statistics.md says how entries are told apart. */
#pragma once

#include "proto/key.h"
#include "proto/result.h"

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
    ff_figures_t figures;
} ff_entry_t;
