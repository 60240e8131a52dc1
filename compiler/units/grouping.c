#include "compiler/units/grouping.h"

#include "proto/arena.h"
#include "proto/union_find.h"

enum {
    /* Before inlining, and with its callees. Kernels that share a function of this size are compiled
     * together, since a copy for each would cost more than their parting saves. */
    LARGE_INSTRUCTIONS = 3000,
    /* So are those that are little but a call of a function of this size, such as one that prints an error.
     */
    NOTABLE_INSTRUCTIONS = 500,
};

typedef struct {
    const ff_symbol_t *symbols;
    uint32_t *visit; /* of the last walk that reached each symbol */
    uint32_t walks;
} walker_t;

/* What a unit with `start` holds: an stb_ds array. It stops once those have `enough` instructions. */
static uint32_t *reach(walker_t *walker, uint32_t start, uint64_t enough, uint64_t *instructions) {
    uint32_t *reached = NULL;
    arrput(reached, start);
    walker->visit[start] = ++walker->walks;
    *instructions = 0;
    for (uint32_t i = 0; i < FF_COUNT(reached) && *instructions < enough; i++) {
        *instructions += walker->symbols[reached[i]].instructions;
        FF_EACH (next, walker->symbols[reached[i]].refers_to) {
            if (walker->visit[*next] != walker->walks)
                arrput(reached, *next);
            walker->visit[*next] = walker->walks;
        }
    }
    return reached;
}

/* Of a function that may stay one, with its callees, up to about LARGE_INSTRUCTIONS. Otherwise 0. */
static uint64_t shared_size(walker_t *walker, uint32_t index) {
    const ff_symbol_t *symbol = &walker->symbols[index];
    if (symbol->role != FF_SYMBOL_COPIED || !symbol->is_function || symbol->is_inlined)
        return 0;
    uint64_t instructions = 0;
    uint32_t *reached = reach(walker, index, LARGE_INSTRUCTIONS, &instructions);
    arrfree(reached);
    return instructions;
}

static bool is_worth_sharing(uint64_t shared, uint64_t whole) {
    return shared >= LARGE_INSTRUCTIONS || (shared >= NOTABLE_INSTRUCTIONS && 4 * shared >= 3 * whole);
}

/* Clang 22 puts the body of an OpenCL kernel into a function of its own. */
static bool is_body_of(const ff_symbol_t *function, const ff_symbol_t *kernel) {
    static const char prefix[] = "__clang_ocl_kern_imp_";
    return g_str_has_prefix(function->name, prefix) &&
           g_str_equal(function->name + strlen(prefix), kernel->name);
}

/* The sets have one more element than there are symbols, which stands for the common unit. */
static void unite_with_reached(walker_t *walker, uint32_t *sets, const uint64_t *sizes, uint32_t start) {
    const ff_symbol_t *symbols = walker->symbols;
    uint32_t common = FF_COUNT(symbols);
    bool is_entry = symbols[start].role == FF_SYMBOL_ENTRY;
    uint64_t instructions = 0;
    uint32_t *reached = reach(walker, start, UINT64_MAX, &instructions);
    bool is_common = false;
    FF_EACH (index, reached)
        is_common |= symbols[*index].needs_others;
    FF_EACH (index, reached) {
        /* An entry whose address may be taken must not be a copy. */
        if (is_common && symbols[*index].role == FF_SYMBOL_ENTRY)
            ff_unite(sets, *index, common);
        if (is_entry &&
            (is_worth_sharing(sizes[*index], instructions) || is_body_of(&symbols[*index], &symbols[start])))
            ff_unite(sets, *index, start);
    }
    arrfree(reached);
}

uint32_t ff_group_entries(ff_symbol_t *symbols) {
    g_auto(ff_arena_t) arena = {0};
    uint32_t count = FF_COUNT(symbols);
    walker_t walker = {symbols, FF_NEW(&arena, uint32_t, count), 0};
    uint32_t *sets = ff_arena_indices(&arena, count + 1);
    uint64_t *sizes = FF_NEW(&arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = shared_size(&walker, i);
    for (uint32_t i = 0; i < count; i++)
        if (symbols[i].role != FF_SYMBOL_DECLARED && symbols[i].role != FF_SYMBOL_COPIED)
            unite_with_reached(&walker, sets, sizes, i);

    uint32_t *units = ff_arena_indices(&arena, count + 1);
    units[ff_find(sets, count)] = FF_COMMON_UNIT;
    uint32_t unit_count = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (symbols[i].role != FF_SYMBOL_ENTRY)
            continue;
        uint32_t *unit = &units[ff_find(sets, i)];
        if (*unit == FF_NONE)
            *unit = unit_count++;
        symbols[i].unit = *unit;
    }
    return unit_count;
}
