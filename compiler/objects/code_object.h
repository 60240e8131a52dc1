/* The kernels of one AMDGPU ELF file, linked or not: its metadata, joined with its symbols. */
#pragma once

#include "compiler/objects/elf_file.h"
#include "compiler/objects/kernel.h"

/* The kernel lacks only its file, module, corpus and key. */
typedef bool (*ff_found_fn)(ff_built_kernel_t *kernel, void *context, GError **error);

/* Stops at the first failure, which is a bare cause. */
bool ff_code_object_read(Elf *elf, ff_found_fn found, void *context, GError **error);
