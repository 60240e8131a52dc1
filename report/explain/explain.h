/* Why a frame is as large as it is: a model, made from a function and a recipe, and three ways to show it.
 *
 * It runs the passes and the checker itself, so its figures are those of a worker. It needs no MIR text. */
#pragma once

#include "proto/recipe.h"
#include "proto/result.h"

enum {
    FF_MOST_SHARERS = 32, /* that are listed for one piece; thousands may lie at one offset */
};

/* What has one place in the frame: an object, or one of the separate lives of a spill slot. */
typedef struct {
    char *id;         /* as in the input: %stack.3, or %stack.3#2 for its second life */
    const char *kind; /* local, spill, whole-wave spill, fixed or variable-sized */
    char *name;       /* NULL if unknown */
    char *file;       /* of the source; NULL if unknown */
    uint32_t line;    /* 0 if unknown */
    uint32_t object;  /* index in the rewritten function, which keeps those of the input */
    int64_t size;
    uint32_t alignment;
    bool is_placed; /* false if it takes no memory after the passes */
    int64_t offset;
    bool at_peak;
    bool always_live;
    const char
        *note; /* why it shares with nothing, or not with everything; NULL if there is no such reason */
    ff_range_t *spans; /* the instructions of the input at which it may be live, in order */
    uint32_t sharer_count;
    uint32_t *sharers; /* the first few pieces that overlap it */
} ff_piece_t;

/* The arrays are stb_ds arrays. */
typedef struct {
    char *name;
    char *demangled; /* equal to `name` unless that is a C++ one */
    ff_properties_t properties;
    uint32_t instruction_count;
    ff_result_t *result; /* if it has a failure, there are no pieces and nothing can be shown */
    ff_piece_t *pieces;  /* by offset */
    uint32_t *peak;      /* the pieces that are live at the peak, the largest first */
    const char **notes;  /* the passes' remarks that no piece repeats */
    uint32_t granule;    /* of a wave's scratch; 0 if unknown */
} ff_explanation_t;

/* `function` must be valid. `variables` are as in proto/variables.h, or NULL. Nothing is borrowed. */
ff_explanation_t *ff_explain(const char *name, const ff_function_t *function, ff_recipe_t recipe,
                             GBytes *variables);
void ff_explanation_destroy(ff_explanation_t *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_explanation_t, ff_explanation_destroy)

/* The scratch that a wave takes for a frame of `bytes` per lane. False if the GPU is unknown. */
bool ff_bytes_per_wave(const ff_explanation_t *explanation, uint64_t bytes, uint64_t *per_wave);

/* The caller frees what these return. ------------------------------------------------------------------ */

/* Lines for people. Names are as they came: whoever prints them must escape what is unprintable. */
GStrv ff_explanation_lines(const ff_explanation_t *explanation);

/* One line, without its end. `file` is the path of the input. */
char *ff_explanation_json(const ff_explanation_t *explanation, const char *file);

/* An <svg> element with no ids, style sheets or scripts, so it can be a file or stand in a page. */
char *ff_explanation_svg(const ff_explanation_t *explanation);
