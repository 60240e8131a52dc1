/* Frames with too many members for a conflict matrix. rewrite() has the checker prove each result. */
#include "tests/oracle/random.h"
#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"
#include "worker/frame/analysis/lives.h"

#include <criterion/criterion.h>
#include <inttypes.h>

enum {
    OBJECTS = FF_MOST_MEMBERS_OF_MATRIX + 1,
    LONGEST_LIFE = 24,
    STEPS_PER_BLOCK = 16,
};

/* The lines of one kind of object, in which _N_ stands for its number. */
typedef struct {
    const char *object;
    const char *begin;
    const char *end;
} kind_t;

static void add_lines(GString *text, const char *lines, uint32_t number) {
    g_autoptr(GString) copy = g_string_new(lines);
    g_autofree char *digits = g_strdup_printf("%u", number);
    g_string_replace(copy, "_N_", digits, 0);
    g_string_append(text, copy->str);
}

/* One object begins at each step. Some blocks are loops, so values live around their back edges. */
static rewrite_t rewrite_kinds(source_t source, const kind_t *kinds, uint32_t count, uint64_t seed) {
    ff_random_t random = {seed << 32};
    g_autoptr(GString) header = g_string_new(STACK);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    for (uint32_t step = 0; step < OBJECTS + LONGEST_LIFE; step++)
        g_ptr_array_add(ends, g_string_new(NULL));
    for (uint32_t step = 0; step < OBJECTS + LONGEST_LIFE; step++) {
        uint32_t block = step / STEPS_PER_BLOCK;
        if (step % STEPS_PER_BLOCK == 0)
            g_string_append_printf(body, "bb.%u:\n", block);
        if (step % STEPS_PER_BLOCK == 0 && block > 0 && step < OBJECTS - 1 && ff_chance(&random, 30))
            g_string_append_printf(body, "successors: %%bb.%u, %%bb.%u\n", block, block + 1);
        if (step < OBJECTS) {
            const kind_t *kind = &kinds[step == OBJECTS / 2 ? 0 : 1 + ff_below(&random, count - 1)];
            add_lines(header, kind->object, step);
            add_lines(body, kind->begin, step);
            add_lines(ends->pdata[step + ff_below(&random, LONGEST_LIFE)], kind->end, step);
        }
        g_autofree char *ending = g_string_free(ends->pdata[step], false);
        g_string_append(body, ending);
    }
    source.header = header->str;
    source.body = g_string_append(body, END_PROGRAM)->str;
    return rewrite(source);
}

#define MARKED_STORE START(_N_) STORE(_N_)
#define PUBLISH "GLOBAL_STORE_DWORD undef $vgpr2_vgpr3, %_N_, 0, 0, implicit $exec\n"

/* The first kind is used once. */
static const kind_t locals[] = {
    {LOCAL(_N_, 40, 4), STORE(_N_), LOAD(_N_, _N_)},
    {LOCAL(_N_, 4, 4), MARKED_STORE, LOAD(_N_, _N_) END(_N_)},
    {LOCAL(_N_, 24, 16), MARKED_STORE LOAD(_N_, _N_), END(_N_)},
    {LOCAL(_N_, 60, 4), MARKED_STORE, END(_N_)},
    {LOCAL(_N_, 12, 4), START(_N_), ADDRESS(_N_, _N_) PUBLISH END(_N_)},
};

Test(large_frames, locals_share_soundly) {
    const uint32_t passes[] = {0, 1 << FF_PASS_STACK_COLORING};
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        source_t source = {.stage = FF_STAGE_LOCALS, .passes = passes[i]};
        g_auto(rewrite_t) rewritten = rewrite_kinds(source, locals, G_N_ELEMENTS(locals), i);
        ff_figures_t figures = rewritten.result->figures;
        cr_expect_lt(figures.frame_after, figures.frame_before / 50);
        cr_expect_geq(figures.frame_after, figures.frame_bound);
        cr_expect_leq(figures.frame_after, figures.frame_bound * 5 / 4);
    }
}

Test(large_frames, locals_can_be_kept_apart) {
    source_t source = {.stage = FF_STAGE_LOCALS, .options = FF_OPTION_NO_SHARING};
    g_auto(rewrite_t) rewritten = rewrite_kinds(source, locals, 2, 0);
    cr_expect_eq(rewritten.result->figures.frame_after, 40 + 4 * (OBJECTS - 1));
}

/* Each local lives twice, so all intervals overlap, though LLVM merges all the locals into one. */
Test(large_frames, the_plugin_leaves_llvm_a_frame_that_intervals_would_enlarge) {
    g_autoptr(GString) header = g_string_new(STACK);
    g_autoptr(GString) body = g_string_new("bb.0:\n");
    for (uint32_t local = 0; local < OBJECTS; local++)
        add_lines(header, LOCAL(_N_, 4, 4), local);
    for (uint32_t life = 0; life < 2 * OBJECTS; life++)
        add_lines(body, MARKED_STORE END(_N_), life % OBJECTS);
    source_t source = {.stage = FF_STAGE_LOCALS,
                       .options = ff_recipe_of_plugin().options,
                       .header = header->str,
                       .body = g_string_append(body, END_PROGRAM)->str};
    g_auto(rewrite_t) rewritten = rewrite(source);
    cr_expect_null(rewritten.result->edits, "the markers are gone from a frame of %" PRIu64 " bytes",
                   rewritten.result->figures.frame_after);
}

#define PUT SAVE(V32, "$vgpr0", _N_)
#define GET RESTORE(V32, "$vgpr1", _N_)

Test(large_frames, slots_share_soundly_and_only_with_their_kind) {
    const kind_t slots[] = {
        {SLOT(_N_, 4), SAVE(WWM_V32, "$vgpr5", _N_), RESTORE(WWM_V32, "$vgpr6", _N_)},
        {SLOT(_N_, 4), PUT, GET},
        {SLOT(_N_, 4), PUT GET, PUT GET},
        {SLOT(_N_, 4), PUT, GET PUT GET},
    };
    const char *const gpus[] = {"gfx900", "gfx90a"};
    for (size_t i = 0; i < G_N_ELEMENTS(gpus); i++) {
        source_t source = {.stage = FF_STAGE_VGPR_SPILLS, .gpu = gpus[i]};
        g_auto(rewrite_t) rewritten = rewrite_kinds(source, slots, G_N_ELEMENTS(slots), i);
        ff_figures_t figures = rewritten.result->figures;
        cr_expect_lt(figures.frame_after, figures.frame_before / 50);
        cr_expect_eq(figures.frame_after, figures.frame_bound);
    }
}
