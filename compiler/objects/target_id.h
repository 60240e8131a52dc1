/* The GPU that a code object's ELF header names, for metadata that names none. */
#pragma once

#include <gelf.h>

/* Such as gfx90a:xnack+. The caller frees it. */
char *ff_target_id_of(const GElf_Ehdr *header);
