/* Runs the passes on a function written as MIR, the way that a worker and its client do. */
#pragma once

#include "proto/recipe.h"
#include "proto/result.h"

typedef struct {
    ff_result_t *result;
    char *text; /* the rewritten MIR */
} rewrite_t;

typedef struct {
    ff_stage_t stage;
    uint32_t options;   /* FF_OPTION_* */
    uint32_t passes;    /* bits of ff_pass_t; 0 for all */
    const char *gpu;    /* NULL for gfx900 */
    const char *header; /* YAML, such as the `stack:` list */
    const char *body;   /* not indented */
} source_t;

/* The source as a MIR file. */
char *source_text(source_t source);

/* Fails the test unless the function is read and its job succeeds. */
rewrite_t rewrite(source_t source);
void rewrite_clear(rewrite_t *rewritten);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rewrite_t, rewrite_clear)

uint64_t frame_after(source_t source);

/* How often the regular expression matches the rewritten text. */
uint32_t matches(const rewrite_t *rewritten, const char *pattern);

bool has_remark(const rewrite_t *rewritten, const char *words);
