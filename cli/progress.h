/* A progress bar on standard error. It draws nothing unless that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool enabled;
    bool visible;
    int64_t drawn_at;
    uint32_t files;
    uint32_t files_done;
    uint64_t bytes;
    uint64_t bytes_done;
} ff_progress_t;

void ff_progress_start(ff_progress_t *progress, uint32_t files, uint64_t bytes);

/* One more file of `bytes` is done. */
void ff_progress_advance(ff_progress_t *progress, uint64_t bytes);

/* Frees the line for other text. The next advance draws the bar again. */
void ff_progress_hide(ff_progress_t *progress);
