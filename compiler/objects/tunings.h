/* The records of tuning_record.h in one code object. */
#pragma once

#include "compiler/objects/elf_file.h"
#include "proto/entry.h"

/* From a kernel's symbol to a GQueue of its records, in the order of linking. The table borrows the file's
 * bytes. NULL if a record is damaged, with a bare cause. */
GHashTable *ff_tunings_read(Elf *elf, GError **error);

/* Gives the entry the next record of its function, if there is one. It lives until the result is freed. */
void *ff_tunings_take(GHashTable *tunings, ff_entry_t *entry);
