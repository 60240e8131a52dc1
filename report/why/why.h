/* Why a kernel has scratch: a model, three sources for it, and two ways to show it. See docs/why.md. */
#pragma once

#include "mir/finished.h"
#include "mir/uses.h"
#include "proto/entry.h"
#include "report/why/limit.h"

#define FF_HOW_TO_GET_IR                                                                                     \
    "To get it, add these to the command that compiles the file: -g --cuda-device-only -S -emit-llvm "       \
    "-o kernel.ll, with one --offload-arch"

typedef struct {
    ff_variable_t source;
    uint32_t id; /* the N of %stack.N */
    uint64_t size;
    bool is_dynamic;     /* its size is known only at run time */
    bool is_merged;      /* it lies in another's bytes, and adds none */
    bool is_temporary;   /* the compiler made it */
    bool is_unoptimised; /* its function is */
    ff_alloca_t alloca;
} ff_why_variable_t;

/* One function's own frame. */
typedef struct {
    const char *name;
    uint64_t bytes[FF_HOLDS_COUNT];
    uint64_t alignment_bytes; /* before an object, at the end, and to realign the stack */
    uint64_t unused_bytes;    /* gaps that alignment does not explain, such as an unread argument */
    uint64_t assumed_bytes;   /* what LLVM allows for a dynamic alloca */
    bool makes_calls;
    ff_why_variable_t *variables; /* the largest first */
    uint32_t variable_count;
    ff_limit_terms_t terms;
} ff_why_frame_t;

typedef enum {
    FF_FROM_IR,
    FF_FROM_CAPTURE,
    FF_FROM_BUILT_FILE,
} ff_why_basis_t;

typedef enum {
    FF_DYNAMIC_RECURSION,
    FF_DYNAMIC_POINTER_CALL,
    FF_DYNAMIC_EXTERNAL_CALL,
    FF_DYNAMIC_ALLOCA,
    FF_DYNAMIC_MAY_RECURSE, /* the IR does not say `norecurse` of a callee */
    FF_DYNAMIC_COUNT,
} ff_dynamic_cause_t;

typedef struct ff_limit_trial ff_limit_trial_t;

/* It owns nothing, and lasts only for the call that gets it. */
typedef struct {
    ff_why_basis_t basis;
    const char *file;
    const char *gpu;
    bool is_kernel;          /* only a capture gives others: those that no kernel is known to call */
    const ff_entry_t *entry; /* the final figures; NULL for a capture */
    /* The kernel, and then its deepest chain of callees. That of a built file has only a name and terms. */
    const ff_why_frame_t *const *chain;
    uint32_t chain_length;
    uint64_t assumed_bytes; /* what LLVM allows at the chain's end, for calls that it cannot follow */
    const char *dynamic[FF_DYNAMIC_COUNT]; /* for each cause, a function that it is about, or NULL */
    bool has_debug_information;            /* of IR */
    uint32_t stages;                       /* of a capture: a bit for each ff_stage_t that it holds */
    bool hides_callees;             /* of a capture: it calls unnamed functions, and some have frames */
    const ff_limit_trial_t *trials; /* stb_ds array of trials.h; NULL unless --try measured them */
} ff_why_t;

typedef struct {
    uint64_t locals;
    uint64_t spills;
    uint64_t callees;
    uint64_t padding;
    uint64_t sum;
} ff_why_parts_t;

/* 0 if the entry lacks it. */
static inline uint64_t ff_why_figure(const ff_entry_t *entry, ff_measure_t measure) {
    return (uint64_t)MAX(ff_entry_get(entry, measure), 0);
}

static inline uint64_t ff_why_padding(const ff_why_frame_t *frame) {
    return frame->bytes[FF_HOLDS_RESERVE] + frame->alignment_bytes + frame->unused_bytes;
}

static inline uint64_t ff_why_frame_bytes(const ff_why_frame_t *frame) {
    return frame->bytes[FF_HOLDS_LOCAL] + frame->assumed_bytes + frame->bytes[FF_HOLDS_SPILL] +
           frame->bytes[FF_HOLDS_SAVE] + frame->bytes[FF_HOLDS_ARGUMENT] + ff_why_padding(frame);
}

/* From the frames alone. Whoever has IR compares their sum with the entry's scratch. */
ff_why_parts_t ff_why_parts(const ff_why_t *why);

/* The final scratch, or of a capture the sum of the parts. */
uint64_t ff_why_scratch(const ff_why_t *why);

/* False if there is nothing to explain. */
bool ff_why_has_scratch(const ff_why_t *why);

/* False if they come from IR, and differ from the object's figure. */
bool ff_why_adds_up(const ff_why_t *why);

typedef void (*ff_why_fn)(const ff_why_t *why, void *context);

/* The caller frees what these return. Names in the lines are as they came, and need escaping. */
GStrv ff_why_lines(const ff_why_t *why);
char *ff_why_json(const ff_why_t *why);
