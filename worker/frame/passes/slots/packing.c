/* Packs the separate lives (webs) of spill slots by offset, which the saves and restores then carry.
 *
 * The layout is cut into as many slots as it allows, since llc's scheduler and its hoisting of restores tell
 * accesses apart by slot. Per-lane and whole-wave webs always conflict, so they end up in different slots. */
#include "proto/limits.h"
#include "worker/frame/passes/packer.h"
#include "worker/frame/passes/slots/slots.h"

typedef struct {
    const ff_spills_t *spills;
    ff_lives_t webs;
    ff_coloring_t slots; /* the new ones */
    int64_t *offset_of;  /* each web, in its new slot */
    uint32_t *object_of; /* each new slot */
} layout_t;

/* A scalar spill has no offset operand, and llc ignores the operand where it spills to AGPRs. */
static bool offsets_hold(const ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *webs) {
    for (uint32_t web = 0; web < webs->count; web++)
        if (spills->usage[webs->members[web].object].kind == FF_SPILL_SCALAR)
            return false;
    return job->gpu.generation != 0 && !job->gpu.has_agprs;
}

static bool all_begin_their_slots(const ff_lives_t *webs) {
    for (uint32_t web = 0; web < webs->count; web++)
        if (webs->members[web].offset != 0)
            return false;
    return true;
}

static void add_slot(layout_t *layout, const ff_placement_t *first, const ff_placement_t *last, int64_t end) {
    ff_coloring_t *slots = &layout->slots;
    uint32_t alignment = 1;
    for (const ff_placement_t *placement = first; placement <= last; placement++)
        alignment = MAX(alignment, layout->webs.members[placement->member].alignment);
    int64_t start = first->offset / alignment * alignment;
    for (const ff_placement_t *placement = first; placement <= last; placement++) {
        slots->color_of[placement->member] = slots->count;
        layout->offset_of[placement->member] = placement->offset - start;
    }
    slots->alignment[slots->count] = alignment;
    slots->size[slots->count++] = end - start;
}

static void cut_into_slots(const ff_job_t *job, layout_t *layout, const ff_placement_t *placements) {
    const ff_placement_t *last = &placements[layout->webs.count - 1];
    layout->slots = ff_coloring_new(job, &layout->webs);
    int64_t end = 0;
    for (const ff_placement_t *placement = placements, *first = placements; placement <= last; placement++) {
        end = MAX(end, placement->end);
        if (placement == last || placement[1].offset >= end) {
            add_slot(layout, first, placement, end);
            first = placement + 1;
        }
    }
}

static int64_t padded_bytes(const ff_coloring_t *slots) {
    int64_t bytes = 0;
    for (uint32_t slot = 0; slot < slots->count; slot++)
        bytes += ff_align_up(slots->size[slot], slots->alignment[slot]);
    return bytes;
}

/* The new slots take over the old ones' objects. There may be more of them, if they are smaller. */
static void make_objects(ff_job_t *job, layout_t *layout, const ff_lives_t *old, const uint32_t *place_of) {
    ff_function_t *function = job->function;
    uint32_t next_id = 0;
    FF_EACH (object, function->objects)
        if (!(object->flags & FF_OBJECT_FIXED))
            next_id = MAX(next_id, object->id + 1);
    uint32_t first_appended = FF_COUNT(function->objects);
    for (uint32_t place = old->count; place < layout->slots.count; place++)
        arrput(function->objects, ((ff_object_t){.id = next_id++, .type = FF_OBJECT_SPILL_SLOT}));
    for (uint32_t place = layout->slots.count; place < old->count; place++)
        ff_member_object(job, old, place)->flags |= FF_OBJECT_REMOVED;
    layout->object_of = FF_NEW(job->arena, uint32_t, layout->slots.count);
    for (uint32_t slot = 0; slot < layout->slots.count; slot++) {
        uint32_t place = place_of[slot];
        uint32_t index =
            place < old->count ? old->members[place].object : first_appended + place - old->count;
        layout->object_of[slot] = index;
        function->objects[index].size = layout->slots.size[slot];
        function->objects[index].alignment = layout->slots.alignment[slot];
    }
}

static int64_t shift_of(const layout_t *layout, uint32_t web) {
    return layout->offset_of[web] - layout->webs.members[web].offset;
}

static void move_spill(ff_function_t *function, const layout_t *layout, const ff_instruction_t *spill,
                       uint32_t web) {
    uint32_t object = layout->object_of[layout->slots.color_of[web]];
    int64_t shift = shift_of(layout, web);
    ff_operand_at(function, spill, FF_SPILL_SLOT)->value = object;
    if (shift != 0)
        ff_operand_at(function, spill, FF_SPILL_OFFSET)->value += shift;
    FF_EACH_IN (access, function->accesses, spill->accesses) {
        if (access->pointer_kind != FF_POINTER_OBJECT)
            continue;
        access->pointer = object;
        access->offset += shift;
    }
}

/* A debug value names a slot's first byte, just after the save or restore that it describes. */
static void move_debug_value(ff_function_t *function, const layout_t *layout,
                             const ff_instruction_t *instruction, const uint32_t *latest_web) {
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        if (operand->kind != FF_OPERAND_OBJECT || layout->webs.member_of[operand->value] == FF_NONE)
            continue;
        uint32_t web = latest_web[operand->value];
        if (web != FF_NONE && shift_of(layout, web) == 0)
            operand->value = layout->object_of[layout->slots.color_of[web]];
        else
            *operand = ff_physreg_operand(FF_NOREG, 0);
    }
}

static void move_references(ff_job_t *job, const layout_t *layout) {
    ff_function_t *function = job->function;
    uint32_t *latest_web = ff_arena_indices(job->arena, arrlenu(function->objects));
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        ff_range_t spills = layout->spills->of_block[block];
        uint32_t next = spills.first;
        FF_EACH_IN (instruction, function->instructions, function->blocks[block].instructions) {
            const ff_spill_t *spill = &layout->spills->spills[next];
            if (next < ff_range_end(spills) && instruction == &function->instructions[spill->instruction]) {
                latest_web[spill->slot] = layout->webs.member_of_spill[next++];
                if (latest_web[spill->slot] != FF_NONE)
                    move_spill(function, layout, instruction, latest_web[spill->slot]);
            } else if (ff_kind_of(job, instruction) == FF_OP_DEBUG) {
                move_debug_value(function, layout, instruction, latest_web);
            }
        }
        FF_EACH_IN (spill, layout->spills->spills, spills)
            latest_web[spill->slot] = FF_NONE;
    }
}

bool ff_repack_slots(ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *slots,
                     const ff_coloring_t *whole) {
    layout_t layout = {.spills = spills, .webs = ff_split_slot_lives(job, spills, FF_STACK_DEFAULT)};
    const ff_lives_t *webs = &layout.webs;
    const uint64_t *weights = ff_spill_weights(job, spills, webs);
    layout.offset_of = FF_NEW(job->arena, int64_t, webs->count);
    if (offsets_hold(job, spills, webs))
        cut_into_slots(job, &layout, ff_find_packing(job, webs, weights, 0).placements);
    else if (all_begin_their_slots(webs))
        layout.slots = ff_best_coloring(job, spills, webs, weights);
    else
        return false;
    if (padded_bytes(&layout.slots) >= padded_bytes(whole) ||
        FF_COUNT(job->function->objects) + layout.slots.count > FF_MAX_OBJECTS + slots->count)
        return false;
    make_objects(job, &layout, slots, ff_places_of_colors(job, webs, &layout.slots, weights));
    move_references(job, &layout);
    return true;
}
