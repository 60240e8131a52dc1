#include "worker/frame/pipeline.h"

#include "proto/codec.h"
#include "proto/edits.h"
#include "worker/frame/analysis/figures.h"
#include "worker/frame/check/check.h"
#include "worker/frame/passes/passes.h"

static const struct {
    ff_pass_t pass;
    void (*run)(ff_job_t *job);
} pipeline[] = {
    {FF_PASS_LOCAL_STACK_ALLOCATION, ff_allocate_locals},
    {FF_PASS_STACK_COLORING, ff_color_stack}, /* of a function whose locals got no offsets */
    {FF_PASS_SUBRANGE_JOINING, ff_join_subranges},
    {FF_PASS_SLOT_COLORING, ff_color_slots},
    {FF_PASS_SGPR_SPILL_LOWERING, ff_lower_sgpr_spills},
};
G_STATIC_ASSERT(G_N_ELEMENTS(pipeline) == FF_PASS_COUNT);

/* Brings the figures up to date after a pass, and credits it with the change. */
static void measure(const ff_job_t *job, ff_pass_t pass) {
    ff_figures_t *figures = &job->result->figures;
    uint64_t frame = ff_frame_bytes(job->function);
    uint64_t lanes = ff_lane_count(job);
    uint64_t copies = ff_copy_count(job);
    figures->saved[pass] = (ff_saving_t){
        .frame = (int64_t)(figures->frame_after - frame),
        .lanes = (int64_t)(figures->lanes_after - lanes),
        .copies = (int64_t)(figures->copies_after - copies),
    };
    figures->frame_after = frame;
    figures->lanes_after = lanes;
    figures->copies_after = copies;
}

void ff_run_passes(ff_function_t *function, ff_recipe_t recipe, ff_result_t *result) {
    bool finds_bound = !(recipe.options & FF_OPTION_ONLY_IF_BETTER); /* nobody reads it in a compiler */
    recipe = ff_recipe_for_stage(recipe, function->properties.stage);
    ff_figures_t *figures = &result->figures;
    figures->frame_before = figures->frame_after = ff_frame_bytes(function);
    if (!function->blocks) /* no reader makes one, but a client may send it */
        return;
    g_auto(ff_arena_t) arena = {0};
    ff_job_t job = ff_job_new(&arena, function, recipe);
    job.result = result;
    figures->frame_bound = finds_bound ? ff_frame_bound(&job) : 0;
    figures->lanes_before = figures->lanes_after = ff_lane_count(&job);
    figures->copies_before = figures->copies_after = ff_copy_count(&job);

    for (size_t i = 0; i < G_N_ELEMENTS(pipeline); i++) {
        if (!(recipe.passes >> pipeline[i].pass & 1))
            continue;
        pipeline[i].run(&job);
        ff_describe_new_names(&job);
        measure(&job, pipeline[i].pass);
    }
    ff_job_clear(&job);
}

/* The instruction of the input that stands for a place. For a new one, it is the next that has an origin. */
static uint32_t place_in_input(const ff_function_t *after, ff_place_t place) {
    if (!place.is_after || place.instruction == FF_NONE)
        return place.instruction;
    for (uint32_t i = place.instruction; i < FF_COUNT(after->instructions); i++)
        if (after->instructions[i].origin != FF_NONE)
            return after->instructions[i].origin;
    return FF_NONE;
}

static void refuse_rewrite(ff_result_t *result, const char *fault, const char *reason) {
    result->failure.text = g_strdup_printf("left unchanged, since its rewrite %s: %s", fault, reason);
}

void ff_submit_rewrite(const ff_function_t *before, const ff_function_t *after, ff_result_t *result) {
    if (ff_function_is_untouched(after, before))
        return;
    g_autoptr(GError) error = NULL;
    if (!ff_function_validate(after, &error)) {
        refuse_rewrite(result, "is malformed", error->message);
        return;
    }
    g_autoptr(GBytes) edits = ff_edits_between(before, after);
    if (!edits)
        return;
    /* The proof is of what a client will make of the edits. */
    g_autoptr(ff_function_t) applied = ff_edits_apply(before, edits, &error);
    if (!applied) {
        refuse_rewrite(result, "is malformed", error->message);
        return;
    }
    g_auto(ff_verdict_t) verdict = ff_check(before, applied);
    if (verdict.kind == FF_VERDICT_SOUND) {
        result->edits = g_steal_pointer(&edits);
        return;
    }
    refuse_rewrite(result, verdict.kind == FF_VERDICT_UNSOUND ? "is unsound" : "cannot be proved sound",
                   verdict.reason);
    uint32_t first = place_in_input(applied, verdict.places[0]);
    uint32_t second = place_in_input(applied, verdict.places[1]);
    result->failure.instructions[0] = first == FF_NONE ? second : first;
    result->failure.instructions[1] = first == FF_NONE || first == second ? FF_NONE : second;
}

ff_result_t *ff_run_job(GBytes *body, ff_recipe_t recipe) {
    ff_result_t *result = ff_result_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(ff_function_t) before = ff_function_decode(body, &error);
    if (!before) {
        result->failure.text = g_strdup(error->message);
        return result;
    }
    g_autoptr(ff_function_t) after = ff_function_copy(before);
    ff_run_passes(after, recipe, result);
    ff_submit_rewrite(before, after, result);
    return result;
}
