/* The work on one input, in steps with the broker's answers between them. */
#pragma once

#include "client/input/load.h"
#include "client/labels.h"
#include "client/run/memo.h"
#include "client/run/record.h"

/* What is to be done to every input. */
typedef struct {
    const ff_loader_t *loader;
    ff_recipe_t recipe;
    ff_mode_t mode;
    ff_label_writer_t *label; /* may be NULL */
    const ff_memos_t *memos;  /* likewise */
    bool keeps_text;          /* the output goes to `rewritten_text`, not to a file */
} ff_plan_t;

/* Start with only `input` and `plan` set. The arrays are stb_ds arrays. */
typedef struct {
    const ff_input_t *input;
    const ff_plan_t *plan;
    ff_parsed_file_t *parsed;
    ff_record_t *records;   /* one for each function, then one for an error of the whole file */
    ff_request_t *requests; /* one for each function that could be read; before that, one to capture IR */
    bool is_capturing;
    GError *outage;     /* the broker did not answer; nothing was written, and the records are void */
    GBytes *text;       /* NULL for a pack's member, or if it cannot be read */
    ff_mir_file_t *mir; /* only if it was parsed, and is to be written */
    ff_digest_t memo_key;
    bool is_recalled; /* the parsed file and the output are a memo's */
    ff_output_t output;
    GString *rewritten_text;
} ff_task_t;

/* Does all that can be done without more answers, and returns the requests that need them. It is NULL once
 * the records are complete and the output is written. Of the parsed file, only the names then stay. */
ff_request_t *ff_task_step(ff_task_t *task);

/* For a finished task. */
void ff_task_clear(ff_task_t *task);
