/* The frames and calls of MIR that llc has finished with: every object has its offset. Instructions are not
 * read, but for calls and the saves of a prologue. */
#pragma once

#include "mir/module.h"
#include "proto/arena.h"

#define FF_STOP_WHEN_FINISHED "-stop-before=stack-frame-layout"

typedef enum {
    FF_HOLDS_LOCAL,
    FF_HOLDS_SPILL,
    FF_HOLDS_SAVE,     /* a register that the caller needs back */
    FF_HOLDS_ARGUMENT, /* on AMDGPU, one that comes in memory lies in the callee's frame */
    FF_HOLDS_RESERVE,  /* the slot with which LLVM can free a register in an emergency */
    FF_HOLDS_COUNT,
} ff_holds_t;

typedef struct {
    uint32_t id; /* the N of %stack.N, which it has had since the stage `locals` */
    ff_holds_t holds;
    uint64_t offset;
    uint64_t size;
    uint64_t alignment;
} ff_placed_t;

typedef struct {
    const char *callee; /* NULL if it is called through a pointer */
    bool is_tail;
} ff_call_t;

typedef struct {
    const char *name;
    bool is_entry;
    bool adjusts_stack;
    bool has_dynamic_alloca;
    uint64_t stack_size;
    uint64_t max_alignment;
    uint64_t call_frame_size;
    ff_placed_t *objects; /* stb_ds array, by offset; only those of a fixed size in scratch */
    ff_call_t *calls;     /* stb_ds array */
} ff_finished_function_t;

/* Declare it as `g_auto(ff_finished_t) finished = {0}`. */
typedef struct {
    GBytes *text;
    ff_span_t ir;
    ff_module_t *module;
    ff_finished_function_t *functions; /* stb_ds array, in the order in which llc compiled them */
    GStringChunk *strings;
    uint32_t unnamed_count;
} ff_finished_t;

bool ff_finished_read(ff_finished_t *finished, GBytes *text, GError **error);

void ff_finished_clear(ff_finished_t *finished);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_finished_t, ff_finished_clear)
