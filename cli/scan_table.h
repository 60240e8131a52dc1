/* What `scan` prints by default: the worst kernels, and totals by GPU. */
#pragma once

#include "compiler/objects/kernel.h"

typedef struct ff_scan_table ff_scan_table_t;

/* It keeps `top` kernels, however many are added. */
ff_scan_table_t *ff_scan_table_new(uint32_t top);
void ff_scan_table_destroy(ff_scan_table_t *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_scan_table_t, ff_scan_table_destroy)

void ff_scan_table_add(ff_scan_table_t *table, const ff_built_kernel_t *kernel);
void ff_scan_table_print(const ff_scan_table_t *table);
