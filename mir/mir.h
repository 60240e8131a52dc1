/* Reads a MIR file into functions, and writes it back with some of them rewritten.
 *
 * Text that no pass changed comes back byte for byte, except that wave32's implicit $vcc_lo becomes $vcc,
 * the only spelling that llc reads. Nothing here is global, so threads may work on different files. */
#pragma once

#include "mir/changes.h"
#include "mir/module.h"
#include "proto/function.h"

typedef struct ff_mir_file ff_mir_file_t;

typedef struct {
    const char *gpu; /* for functions whose IR names none; may be NULL */
    bool has_stage;  /* otherwise the stage is recognised from the content */
    ff_stage_t stage;
    const ff_mir_file_t *like; /* if set, a function numbers its names as its namesake there does */
} ff_mir_options_t;

/* One function of the file. Exactly one of `function` and `error` is set. The file owns all of it. */
typedef struct {
    const char *name; /* valid UTF-8; empty if the text is too broken to show one */
    uint32_t line;
    const ff_function_t *function; /* valid */
    const GError *error;           /* "PATH:LINE: cause" */
} ff_mir_entry_t;

/* Keeps a reference to `text`; `path` is for messages. Fails, with "PATH:LINE: cause", only if the whole
 * file is unusable, as a binary or another target's MIR is. */
ff_mir_file_t *ff_mir_read(const char *path, GBytes *text, const ff_mir_options_t *options, GError **error);
void ff_mir_destroy(ff_mir_file_t *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_mir_file_t, ff_mir_destroy)

/* The embedded IR; NULL if there is none. */
const ff_module_t *ff_mir_module(const ff_mir_file_t *file);

uint32_t ff_mir_count(const ff_mir_file_t *file);
const ff_mir_entry_t *ff_mir_entry(const ff_mir_file_t *file, uint32_t index);

/* The index of the first entry of that name, or FF_NONE. */
uint32_t ff_mir_find(const ff_mir_file_t *file, const char *name);

/* The line of an instruction of entry `index`; the entry's own line if there is no such instruction. */
uint32_t ff_mir_instruction_line(const ff_mir_file_t *file, uint32_t index, uint32_t instruction);

/* How the text changes. `rewritten` has an element for each entry: NULL to leave it as it is, or a
 * function such as ff_edits_apply() gives. A rewrite keeps the blocks and their successors. Of the properties
 * it may change max_alignment, exec_copy, long_branch, FF_FUNCTION_CALLEE_SAVES_DONE and
 * FF_FUNCTION_SPILLS_SGPRS. LLVM 19's format has no place for FF_VREG_WHOLE_WAVE or spill_vgprs, so there
 * they are left out. */
ff_changes_t ff_mir_changes(const ff_mir_file_t *file, ff_function_t *const *rewritten);
