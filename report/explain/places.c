/* Where everything went. It is read off the rewritten instructions, so it holds for any choice of passes. */
#include "report/explain/analysis.h"
#include "worker/frame/analysis/figures.h"

static bool is_in_memory(const ff_object_t *object) {
    return object->stack_id == FF_STACK_DEFAULT && !(object->flags & FF_OBJECT_REMOVED) && object->size > 0;
}

/* In the order of ff_frame_bytes(): fixed objects, the local block, then the rest. */
static void lay_out(const ff_function_t *function, int64_t *offsets) {
    int64_t block = ff_start_of_local_block(function);
    int64_t end = block + ff_end_of_local_block(function);
    FF_EACH (object, function->objects) {
        int64_t *offset = &offsets[object - function->objects];
        if (!is_in_memory(object)) {
            *offset = FF_NOWHERE;
        } else if (ff_object_is_loose(object)) {
            *offset = ff_align_up(end, object->alignment);
            end = *offset + object->size;
        } else {
            *offset = object->offset + (object->flags & FF_OBJECT_FIXED ? 0 : block);
        }
    }
}

static void place(ff_places_t *places, uint32_t member, uint32_t home, int64_t within) {
    if (member == FF_NONE || places->of_object[home] == FF_NOWHERE)
        return;
    places->of_member[member] = places->of_object[home] + within;
    places->holds_member[home] = true;
}

static void place_locals(const ff_frame_analysis_t *analysis, ff_places_t *places) {
    for (uint32_t member = 0; member < analysis->lives.count; member++) {
        uint32_t index = analysis->lives.members[member].object;
        const ff_object_t *object = &analysis->after.function->objects[index];
        place(places, member, object->host ? object->host - 1 : index, object->host ? object->offset : 0);
    }
}

static void place_webs(const ff_frame_analysis_t *analysis, ff_places_t *places) {
    uint32_t *spill_at =
        ff_arena_indices(analysis->before.arena, arrlenu(analysis->before.function->instructions));
    for (uint32_t i = 0; i < analysis->spills.all.count; i++)
        spill_at[analysis->spills.spills[i].instruction] = i;
    ff_spills_t moved = ff_find_spills(&analysis->after);
    FF_EACH_IN (now, moved.spills, moved.all) {
        uint32_t origin = analysis->after.function->instructions[now->instruction].origin;
        uint32_t then = origin == FF_NONE ? FF_NONE : spill_at[origin];
        uint32_t web = then == FF_NONE ? FF_NONE : analysis->lives.member_of_spill[then];
        if (web == FF_NONE)
            continue;
        int64_t shift = (int64_t)now->offset - analysis->spills.spills[then].offset;
        place(places, web, now->slot, analysis->lives.members[web].offset + shift);
    }
}

ff_places_t ff_find_places(const ff_frame_analysis_t *analysis) {
    ff_arena_t *arena = analysis->before.arena;
    size_t objects = arrlenu(analysis->after.function->objects);
    ff_places_t places = {
        .of_object = FF_NEW(arena, int64_t, objects),
        .of_member = FF_NEW(arena, int64_t, analysis->lives.count),
        .holds_member = FF_NEW(arena, bool, objects),
    };
    lay_out(analysis->after.function, places.of_object);
    for (uint32_t member = 0; member < analysis->lives.count; member++)
        places.of_member[member] = FF_NOWHERE;
    if (ff_is_about_locals(analysis))
        place_locals(analysis, &places);
    else
        place_webs(analysis, &places);
    return places;
}
