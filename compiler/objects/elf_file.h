/* libelf, on bytes in memory. Errors are bare causes. */
#pragma once

#include "compiler/objects/slice.h"

#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* An ELF file or an archive. The bytes must outlive it. */
Elf *ff_elf_open(ff_slice_t bytes, GError **error);

/* Empty for a section that takes no room in the file. */
bool ff_elf_section_bytes(Elf *elf, const GElf_Shdr *section, ff_slice_t *bytes, GError **error);

/* Sets libelf's last error, and is false. */
bool ff_elf_fail(GError **error);
