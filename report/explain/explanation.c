#include "proto/variables.h"
#include "report/explain/analysis.h"
#include "report/explain/names.h"
#include "worker/frame/amdgpu/gpu.h"
#include "worker/frame/analysis/figures.h"
#include "worker/frame/analysis/peak.h"
#include "worker/frame/analysis/rank.h"
#include "worker/frame/pipeline.h"

/* The bound may come from whole slots, where we show webs. Then all webs of such a slot are marked. */
static ff_bits_t members_at_peak(const ff_frame_analysis_t *analysis) {
    ff_arena_t *arena = analysis->before.arena;
    ff_lives_t bounding = ff_frame_lives(&analysis->before);
    ff_bits_t peak = ff_find_peak(arena, &bounding).members;
    if (bounding.count == analysis->lives.count)
        return peak;
    ff_bits_t webs = ff_bits_new(arena, analysis->lives.count);
    for (uint32_t web = 0; web < analysis->lives.count; web++)
        if (ff_bits_has(peak, bounding.member_of[analysis->lives.members[web].object]))
            ff_bits_add(webs, web);
    return webs;
}

static bool is_whole_wave(const ff_frame_analysis_t *analysis, uint32_t index) {
    return index < FF_COUNT(analysis->before.function->objects) && analysis->spills.usage[index].is_spilled &&
           analysis->spills.usage[index].kind == FF_SPILL_WHOLE_WAVE;
}

static const char *kind_of(const ff_frame_analysis_t *analysis, uint32_t index, const ff_object_t *object) {
    if (object->type == FF_OBJECT_SPILL_SLOT)
        return is_whole_wave(analysis, index) ? "whole-wave spill" : "spill";
    if (object->type == FF_OBJECT_VARIABLE_SIZED)
        return "variable-sized";
    return object->flags & FF_OBJECT_FIXED ? "fixed" : "local";
}

static ff_piece_t new_piece(const ff_frame_analysis_t *analysis, uint32_t index, const ff_object_t *object,
                            int64_t offset) {
    return (ff_piece_t){
        .id = g_strdup_printf("%%%sstack.%u", object->flags & FF_OBJECT_FIXED ? "fixed-" : "", object->id),
        .kind = kind_of(analysis, index, object),
        .object = index,
        .size = object->size,
        .alignment = object->alignment,
        .is_placed = offset != FF_NOWHERE,
        .offset = offset == FF_NOWHERE ? 0 : offset,
    };
}

static void number_life(ff_piece_t *piece, const ff_lives_t *lives, uint32_t member) {
    uint32_t first = lives->member_of[piece->object];
    if (member == first && (member + 1 == lives->count || lives->members[member + 1].object != piece->object))
        return;
    g_autofree char *slot = piece->id;
    piece->id = g_strdup_printf("%s#%u", slot, member - first + 1);
}

static void add_members(ff_explanation_t *explanation, const ff_frame_analysis_t *analysis,
                        const ff_places_t *places) {
    const ff_lives_t *lives = &analysis->lives;
    ff_bits_t at_peak = members_at_peak(analysis);
    ff_range_t **spans = ff_find_spans(analysis);
    for (uint32_t member = 0; member < lives->count; member++) {
        uint32_t index = lives->members[member].object;
        ff_piece_t piece =
            new_piece(analysis, index, &analysis->before.function->objects[index], places->of_member[member]);
        number_life(&piece, lives, member);
        piece.size = lives->members[member].size;
        piece.at_peak = ff_bits_has(at_peak, member);
        piece.spans = spans[member];
        piece.note = lives->left_alone[index];
        piece.always_live = piece.note != NULL;
        if (!piece.note && !piece.is_placed)
            piece.note = "no instruction uses it any more";
        if (!piece.note && is_whole_wave(analysis, index))
            piece.note = "it holds inactive lanes too, so it shares only with whole-wave spills";
        arrput(explanation->pieces, piece);
    }
}

static const char *why_no_member(const ff_frame_analysis_t *analysis, uint32_t index, bool is_placed) {
    const ff_object_t *object = &analysis->before.function->objects[index];
    if (analysis->lives.left_alone[index])
        return analysis->lives.left_alone[index];
    if (!ff_object_is_loose(object))
        return "it already has an offset";
    if (object->type == FF_OBJECT_VARIABLE_SIZED)
        return "its size is not known";
    if (ff_bits_has(analysis->lives.unused, index) || !is_placed)
        return "no instruction uses it";
    return object->type == FF_OBJECT_LOCAL ? "lifetime markers are gone at this stage"
                                           : "its saves and restores are not followed at this stage";
}

/* What the analysis does not follow takes its bytes from the function's start to its end. */
static void add_others(ff_explanation_t *explanation, const ff_frame_analysis_t *analysis,
                       const ff_places_t *places) {
    const ff_function_t *before = analysis->before.function;
    const ff_function_t *after = analysis->after.function;
    for (uint32_t index = 0; index < FF_COUNT(after->objects); index++) {
        bool is_new = index >= FF_COUNT(before->objects);
        const ff_object_t *object = is_new ? &after->objects[index] : &before->objects[index];
        bool is_placed = places->of_object[index] != FF_NOWHERE;
        if (is_new ? !is_placed || places->holds_member[index]
                   : analysis->lives.member_of[index] != FF_NONE ||
                         (object->stack_id != FF_STACK_DEFAULT && !is_placed))
            continue;
        ff_piece_t piece = new_piece(analysis, index, object, places->of_object[index]);
        piece.note = is_new ? "a pass added it" : why_no_member(analysis, index, is_placed);
        piece.always_live = is_placed;
        piece.at_peak = is_placed && !is_new && !ff_bits_has(analysis->lives.unused, index);
        arrput(explanation->pieces, piece);
    }
}

static int by_offset(const void *first, const void *second) {
    const ff_piece_t *a = first;
    const ff_piece_t *b = second;
    if (a->is_placed != b->is_placed)
        return FF_COMPARE(b->is_placed, a->is_placed);
    if (a->offset != b->offset)
        return FF_COMPARE(a->offset, b->offset);
    if (a->size != b->size)
        return FF_COMPARE(b->size, a->size);
    return strverscmp(a->id, b->id);
}

static void note_sharer(ff_piece_t *piece, uint32_t other) {
    if (piece->sharer_count++ < FF_MOST_SHARERS)
        arrput(piece->sharers, other);
}

static void find_sharers(ff_piece_t *pieces) {
    for (uint32_t low = 0; low < FF_COUNT(pieces); low++) {
        int64_t end = pieces[low].offset + pieces[low].size;
        for (uint32_t high = low + 1;
             high < FF_COUNT(pieces) && pieces[high].is_placed && pieces[high].offset < end; high++) {
            note_sharer(&pieces[low], high);
            note_sharer(&pieces[high], low);
        }
    }
}

static void list_peak(ff_explanation_t *explanation, ff_arena_t *arena) {
    uint32_t count = FF_COUNT(explanation->pieces);
    uint64_t *sizes = FF_NEW(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = (uint64_t)explanation->pieces[i].size;
    const uint32_t *largest_first = ff_rank(arena, sizes, count);
    for (uint32_t i = 0; i < count; i++)
        if (explanation->pieces[largest_first[i]].at_peak)
            arrput(explanation->peak, largest_first[i]);
}

static void list_notes(ff_explanation_t *explanation, const ff_frame_analysis_t *analysis) {
    FF_EACH (remark, explanation->result->remarks) {
        const char *shown = remark->object < FF_COUNT(analysis->before.function->objects)
                                ? analysis->lives.left_alone[remark->object]
                                : NULL;
        if (!shown || !g_str_has_suffix(remark->text, shown))
            arrput(explanation->notes, remark->text);
    }
}

static void analyse_rewrite(ff_explanation_t *explanation, ff_function_t *before, ff_function_t *after,
                            ff_recipe_t recipe) {
    g_auto(ff_arena_t) arena = {0};
    recipe = ff_recipe_for_stage(recipe, before->properties.stage);
    ff_frame_analysis_t analysis = {.before = ff_job_new(&arena, before, recipe),
                                    .after = ff_job_new(&arena, after, recipe)};
    analysis.spills = ff_find_spills(&analysis.before);
    analysis.lives = ff_is_about_locals(&analysis)
                         ? ff_local_lives(&analysis.before)
                         : ff_split_slot_lives(&analysis.before, &analysis.spills, FF_STACK_DEFAULT);
    ff_places_t places = ff_find_places(&analysis);
    add_members(explanation, &analysis, &places);
    add_others(explanation, &analysis, &places);
    FF_SORT(explanation->pieces, by_offset);
    find_sharers(explanation->pieces);
    list_peak(explanation, &arena);
    list_notes(explanation, &analysis);
    ff_job_clear(&analysis.before);
    ff_job_clear(&analysis.after);
}

ff_explanation_t *ff_explain(const char *name, const ff_function_t *function, ff_recipe_t recipe,
                             GBytes *variables) {
    ff_explanation_t *explanation = g_new(ff_explanation_t, 1);
    *explanation = (ff_explanation_t){
        .name = g_strdup(name),
        .demangled = ff_demangle(name),
        .properties = function->properties,
        .instruction_count = FF_COUNT(function->instructions),
        .result = ff_result_new(),
        .granule = ff_gpu_describe(function->properties.gpu).scratch_granule,
    };
    g_autoptr(ff_function_t) before = ff_function_copy(function);
    g_autoptr(ff_function_t) after = ff_function_copy(function);
    ff_run_passes(after, recipe, explanation->result);
    ff_submit_rewrite(before, after, explanation->result);
    if (!explanation->result->failure.text)
        analyse_rewrite(explanation, before, after, recipe);
    g_auto(ff_arena_t) arena = {0};
    const ff_variable_t *names = ff_variables_decode(&arena, variables, FF_COUNT(function->objects));
    FF_EACH (piece, explanation->pieces) {
        if (piece->object >= FF_COUNT(function->objects))
            continue;
        piece->name = g_strdup(names[piece->object].name);
        piece->file = g_strdup(names[piece->object].file);
        piece->line = names[piece->object].line;
    }
    return explanation;
}

void ff_explanation_destroy(ff_explanation_t *explanation) {
    FF_EACH (piece, explanation->pieces) {
        g_free(piece->id);
        g_free(piece->name);
        g_free(piece->file);
        arrfree(piece->spans);
        arrfree(piece->sharers);
    }
    arrfree(explanation->pieces);
    arrfree(explanation->peak);
    arrfree(explanation->notes);
    ff_result_destroy(explanation->result);
    g_free(explanation->name);
    g_free(explanation->demangled);
    g_free(explanation);
}

bool ff_bytes_per_wave(const ff_explanation_t *explanation, uint64_t bytes, uint64_t *per_wave) {
    if (!explanation->granule || !explanation->properties.wave_size)
        return false;
    *per_wave = ff_wave_scratch(bytes, explanation->properties.wave_size, explanation->granule);
    return true;
}
