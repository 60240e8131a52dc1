/* Where finished kernels go: into a table or lines of JSON, and into a label. */
#pragma once

#include "cli/scan_table.h"
#include "client/labels.h"
#include "report/text/json.h"

enum {
    FF_DEFAULT_TOP_KERNELS = 10,
};

typedef struct {
    ff_scan_table_t *table;   /* NULL for JSON */
    ff_label_writer_t *label; /* may be NULL */
    bool has_kernels;
} ff_kernel_output_t;

/* `more` is NULL, or an object whose fields the line of JSON gets too. */
void ff_kernel_output_add(ff_kernel_output_t *output, const ff_built_kernel_t *kernel, json_t *more);

/* Prints the table. Fails if the label is incomplete. */
bool ff_kernel_output_finish(ff_kernel_output_t *output, GError **error);
