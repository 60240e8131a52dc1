/* What became of one function. It is all that reports see of a batch. */
#pragma once

#include "proto/key.h"
#include "proto/miss.h"
#include "proto/result.h"

typedef enum {
    FF_STATUS_OK,
    FF_STATUS_ERROR,
    FF_STATUS_MISS,
} ff_status_t;

/* A remark, placed in the text. */
typedef struct {
    uint32_t line;
    char *object; /* such as "%stack.3"; NULL if it is about none */
    char *text;
} ff_note_t;

typedef struct {
    const char *file;
    const char *text_name; /* what lines are counted in: the file, or a capture of it */
    char *function;        /* NULL for an error of the whole file */
    ff_status_t status;
    char *error;   /* "FILE:LINE: cause", with FF_STATUS_ERROR */
    bool was_read; /* whether there is a stage and a key */
    ff_stage_t stage;
    ff_digest_t key;
    bool cached;
    ff_miss_t miss;
    ff_figures_t figures; /* with FF_STATUS_OK */
    ff_note_t *notes;     /* stb_ds array */
} ff_record_t;
