#include "worker/compile/assembly.h"

#include "proto/arena.h"
#include "proto/array.h"
#include "proto/compile.pb-c.h"

#include <stdbool.h>

enum {
    LOOP_WEIGHT = 10,
    DEEPEST_LOOP = 10, /* so that no sum overflows */
    SAVED_BYTES = 8, /* a callee saves a register or two whatever the options, and LLVM calls that a spill */
};

typedef Framefold__AssemblyFigures__Part part_t;

typedef struct {
    const char *name;
    bool is_kernel;
    uint64_t spilled_bytes;
    part_t part;
} function_t;

static const char *after(const char *line, const char *text) {
    const char *found = strstr(line, text);
    return found ? found + strlen(text) : NULL;
}

static void read_number(const char *line, const char *prefix, uint64_t *number) {
    guint64 value = 0;
    if (!g_str_has_prefix(line, prefix))
        return;
    g_autofree char *word = g_strndup(line + strlen(prefix), strcspn(line + strlen(prefix), " "));
    *number = g_ascii_string_to_unsigned(word, 10, 0, UINT32_MAX, &value, NULL) ? value : 0;
}

/* Where a GPU reaches scratch through a buffer, the assembly does not tell that buffer from others. */
static bool is_access(const char *line) {
    return g_str_has_prefix(line, "\tscratch_") || g_str_has_prefix(line, "\tbuffer_load") ||
           g_str_has_prefix(line, "\tbuffer_store");
}

/* A block's comments name the loops around it, the innermost last. */
static void follow_loops(const char *line, uint64_t *weight) {
    const char *stated = after(line, " Depth=");
    if (!stated && !g_str_has_prefix(line, ".LBB") && !g_str_has_prefix(line, "; %bb."))
        return;
    *weight = 1;
    for (uint64_t depth = MIN(g_ascii_strtoull(stated ? stated : "", NULL, 10), DEEPEST_LOOP); depth; depth--)
        *weight *= LOOP_WEIGHT;
}

static void read_comment(const char *line, function_t *function) {
    function->is_kernel |= g_str_equal(line, "; Kernel info:");
    read_number(line, "; ScratchSize: ", &function->part.scratch);
    read_number(line, "; Occupancy: ", &function->part.occupancy);
    read_number(line, "; LDSByteSize: ", &function->part.lds);
    read_number(line, "; codeLenInByte = ", &function->part.code_bytes);
}

static function_t *read_functions(char *text) {
    function_t *functions = NULL;
    uint64_t weight = 1;
    for (const char *line; (line = strsep(&text, "\n"));) {
        const char *name = after(line, "; -- Begin function ");
        if (name) {
            arrput(functions, ((function_t){name, .part = FRAMEFOLD__ASSEMBLY_FIGURES__PART__INIT}));
            weight = 1;
        } else if (functions && is_access(line)) {
            arrlast(functions).part.weighted_accesses += weight;
        } else if (functions && *line != '\t') {
            follow_loops(line, &weight);
            read_comment(line, &arrlast(functions));
        }
        /* Spills in a row have one comment, on the s_clause before them. */
        if (functions && strstr(line, "-byte Folded Spill") && after(line, "; "))
            arrlast(functions).spilled_bytes += g_ascii_strtoull(after(line, "; "), NULL, 10);
    }
    return functions;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const function_t *)a)->name, ((const function_t *)b)->name);
}

GBytes *ff_figures_of_assembly(GBytes *assembly) {
    size_t size = 0;
    const char *data = g_bytes_get_data(assembly, &size);
    g_autofree char *text = g_strndup(data, size);
    Framefold__AssemblyFigures figures = FRAMEFOLD__ASSEMBLY_FIGURES__INIT;
    /* LLVM 19 has no comment on a clause. The count would not do on other GPUs, where it includes AGPRs. */
    figures.has_spills = strstr(text, "\ts_clause") &&
                         g_regex_match_simple("\\.vgpr_spill_count: [1-9]", text, G_REGEX_RAW, 0);
    bool is_dynamic = strstr(text, " .uses_dynamic_stack: true\n");
    uint64_t *frames = NULL;
    function_t *functions = read_functions(text);
    FF_SORT(functions, by_name);
    part_t callees = FRAMEFOLD__ASSEMBLY_FIGURES__PART__INIT;
    arrput(figures.parts, &callees);
    FF_EACH (function, functions) {
        figures.has_spills |= function->spilled_bytes > (function->is_kernel ? 0 : SAVED_BYTES);
        if (function->is_kernel) {
            arrput(figures.parts, &function->part);
        } else {
            callees.code_bytes += function->part.code_bytes;
            callees.weighted_accesses += function->part.weighted_accesses;
            arrput(frames, function->part.scratch);
        }
    }
    figures.n_parts = FF_COUNT(figures.parts);
    figures.dynamic_frames = frames;
    figures.n_dynamic_frames = is_dynamic ? FF_COUNT(frames) : 0;
    GBytes *packed = ff_message_pack(&figures.base);
    arrfree(figures.parts);
    arrfree(frames);
    arrfree(functions);
    return packed;
}
