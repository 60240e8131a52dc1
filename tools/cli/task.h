/* The work on one file, in two halves with the broker's answers between them. */
#pragma once

#include "broker/request.h"
#include "tools/cli/inputs.h"
#include "tools/cli/record.h"
#include "tools/mir/mir.h"

/* What is to be done to every file. */
typedef struct {
    ff_mir_options_t reading;
    ff_recipe_t recipe;
    ff_mode_t mode;
} ff_plan_t;

/* Start with only `input` set. The arrays are stb_ds arrays. */
typedef struct {
    const ff_input_t *input;
    ff_record_t *records;   /* one for each function, then one for an error of the whole file */
    ff_request_t *requests; /* one for each function that could be read */
    GError *outage;         /* the broker did not answer; nothing was written, and the records are void */
    ff_mir_file_t *mir;
    size_t text_size;
} ff_task_t;

/* Reads the file and makes the requests. */
void ff_task_prepare(ff_task_t *task, const ff_plan_t *plan);

/* Takes the answers, completes the records and writes the output. Frees all but `records` and `outage`. */
void ff_task_finish(ff_task_t *task);

/* For a finished task. */
void ff_task_clear(ff_task_t *task);
