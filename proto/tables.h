/* A function as a protobuf-c message, for the codec and the edits. Private to proto. */
#pragma once

#include "proto/arena.h"
#include "proto/function.h"
#include "proto/function.pb-c.h"

enum {
    FF_FUNCTION_FORMAT_VERSION = 2,
};

/* The parts of Operands.forms. */
enum {
    FF_FORM_KIND_MASK = 0xf,
    FF_FORM_FLAGS_SHIFT = 4,
    FF_FORM_FLAGS_MASK = 0xfff,
    FF_FORM_TIED_SHIFT = 16,
};

/* The properties that are numbers. Each has the same name in the message. */
// clang-format off
#define FF_NUMBER_PROPERTIES(DO) \
    DO(stage) DO(llvm_version) DO(wave_size) DO(convention) DO(flags) DO(max_alignment) DO(scratch_resource) \
    DO(stack_pointer) DO(frame_pointer) DO(exec_copy) DO(long_branch) DO(save_block) DO(restore_block) \
    DO(vgpr_limit)
// clang-format on

/* The message borrows from `function`. */
Framefold__Function *ff_tables_from_function(ff_arena_t *arena, const ff_function_t *function);

/* Fills an empty function. It completes the tables in `arena`, and checks their shape; what they refer to is
 * left to validation. */
bool ff_tables_to_function(ff_arena_t *arena, const Framefold__Function *message, ff_function_t *function,
                           GError **error);
