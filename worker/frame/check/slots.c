/* What following values along the CFG does not show about slot moves: waiting lanes, alignment, offsets that
 * the hardware ignores, and memory operands. */
#include "worker/frame/check/exec.h"

/* How one dword of a slot is used. */
typedef struct {
    uint8_t lanes;
    uint32_t move[FF_LANES_ALL + 1]; /* one of `after` for FF_LANES_ACTIVE, one for FF_LANES_ALL */
    uint64_t partner;                /* the first dword of the other side that it was paired with */
    bool has_many_partners;
} usage_t;

/* What a slot of `after` holds. */
typedef struct {
    bool is_used;
    bool has_offsets;
    bool has_many_sources;
    uint32_t source; /* a slot of `before` */
    uint32_t move;   /* the last one of `after` */
} slot_content_t;

typedef struct {
    ff_checker_t *checker;
    slot_content_t *contents; /* NULL if the GPU has no AGPRs */
    GHashTable *before;
    GHashTable *after;
} slots_t;

/* A half may leave the other half of its dword to another slot, so it never counts as purely whole-wave. */
static uint8_t lanes_of(const slots_t *slots, uint32_t instruction, ff_slot_move_t move) {
    return slots->checker->lanes[instruction] | (move.meaning.bytes < 4 ? FF_LANES_ACTIVE : 0);
}

static uint32_t dword_count(ff_slot_move_t move) {
    return (move.meaning.bytes + 3U) / 4;
}

/* Never 0. */
static uint64_t dword_key(ff_slot_move_t move, uint32_t dword) {
    return ff_check_join(move.object + 1, (uint32_t)(move.offset / 4) + dword);
}

static usage_t *usage_of(GHashTable *table, uint64_t key) {
    usage_t *usage = g_hash_table_lookup(table, ff_check_key(key));
    if (!usage) {
        usage = g_new0(usage_t, 1);
        g_hash_table_insert(table, ff_check_key(key), usage);
    }
    return usage;
}

static void note_usage(usage_t *usage, uint8_t lanes, uint64_t partner, uint32_t move) {
    usage->lanes |= lanes;
    if (lanes & FF_LANES_ACTIVE)
        usage->move[FF_LANES_ACTIVE] = move;
    if (lanes & FF_LANES_ALL)
        usage->move[FF_LANES_ALL] = move;
    usage->has_many_partners |= usage->partner && usage->partner != partner;
    usage->partner = partner;
}

static bool check_waiting_lanes(slots_t *slots, ff_pair_t pair, ff_slot_move_t old, ff_slot_move_t new) {
    ff_checker_t *checker = slots->checker;
    uint8_t lanes = lanes_of(slots, pair.before, old);
    for (uint32_t dword = 0; dword < dword_count(old); dword++) {
        usage_t *was = usage_of(slots->before, dword_key(old, dword));
        usage_t *is = usage_of(slots->after, dword_key(new, dword));
        note_usage(was, lanes, dword_key(new, dword), pair.after);
        note_usage(is, lanes, dword_key(old, dword), pair.after);
        if (is->lanes == FF_LANES_MIXED && is->has_many_partners) {
            return ff_check_unsound(checker, FF_AFTER(is->move[FF_LANES_ALL]),
                                    FF_AFTER(is->move[FF_LANES_ACTIVE]),
                                    "%s%u is shared by a whole-wave spill and a per-lane one, whose waiting "
                                    "lanes may still need it",
                                    FF_OBJECT_NAME(&checker->after.function->objects[new.object]));
        }
        if (was->lanes == FF_LANES_MIXED && was->has_many_partners)
            return ff_check_cannot_tell(checker, FF_AFTER(was->move[FF_LANES_ALL]),
                                        FF_AFTER(was->move[FF_LANES_ACTIVE]),
                                        "a slot with both whole-wave and per-lane spills was split");
    }
    return true;
}

static uint32_t alignment_of(const ff_function_t *function, ff_slot_move_t move) {
    uint64_t bits = function->objects[move.object].alignment | (uint64_t)move.offset;
    return (uint32_t)(bits & -bits);
}

static uint32_t largest_alignment(const ff_function_t *function) {
    uint32_t largest = function->properties.max_alignment;
    FF_EACH (object, function->objects)
        largest = MAX(largest, object->alignment);
    return largest;
}

static bool access_follows(const ff_checker_t *checker, const ff_access_t *was, const ff_access_t *is,
                           ff_slot_move_t old, ff_slot_move_t new) {
    if (!ff_check_access_is_weaker(was, is, alignment_of(checker->after.function, new)))
        return false;
    if (is->flags & (FF_ACCESS_INVARIANT | FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS))
        return false;
    /* After allocation, machine-licm finds the saves of a loop by their memory operands alone. */
    if (is->pointer_kind == FF_POINTER_NONE)
        return was->pointer_kind == FF_POINTER_NONE;
    return is->pointer_kind == FF_POINTER_OBJECT && is->pointer == new.object &&
           (is->offset == new.offset || (is->offset == was->offset && new.offset == old.offset));
}

static bool check_form(ff_checker_t *checker, ff_pair_t pair, ff_slot_move_t old, ff_slot_move_t new) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    const ff_object_t *slot = &after->objects[new.object];
    if (slot->stack_id != before->objects[old.object].stack_id)
        return ff_check_unsound(checker, FF_BOTH(pair),
                                "%s%u cannot hold this spill: it has another stack ID", FF_OBJECT_NAME(slot));
    if (slot->alignment > FF_CHECK_STACK_ALIGNMENT && slot->alignment > largest_alignment(before))
        return ff_check_unsound(checker, FF_BOTH(pair),
                                "%s%u needs a realigned frame, for which no register was kept",
                                FF_OBJECT_NAME(slot));
    uint32_t needed = MIN(alignment_of(before, old), old.meaning.bytes < 4 ? old.meaning.bytes : UINT32_MAX);
    if (alignment_of(after, new) < needed)
        return ff_check_unsound(checker, FF_BOTH(pair), "a spill to %s%u is less aligned than it was",
                                FF_OBJECT_NAME(slot));
    ff_range_t was = before->instructions[pair.before].accesses;
    ff_range_t is = after->instructions[pair.after].accesses;
    bool follows = is.count == was.count;
    for (uint32_t i = 0; follows && i < is.count; i++)
        follows = access_follows(checker, &before->accesses[was.first + i], &after->accesses[is.first + i],
                                 old, new);
    return follows ||
           ff_check_unsound(checker, FF_BOTH(pair), "the memory operand of a spill to %s%u is stale",
                            FF_OBJECT_NAME(slot));
}

/* A slot that goes to AGPRs is accessed from its start, so no offset can keep two values apart. */
static bool check_agprs(slots_t *slots, ff_pair_t pair, ff_slot_move_t old, ff_slot_move_t new) {
    ff_checker_t *checker = slots->checker;
    if (new.offset != old.offset)
        return ff_check_unsound(checker, FF_BOTH(pair),
                                "a spill's offset changed, but spilling to AGPRs on this GPU may ignore it");
    slot_content_t *content = &slots->contents[new.object];
    content->has_offsets |= new.offset != 0;
    content->has_many_sources |= content->is_used && content->source != old.object;
    if (content->has_offsets && content->has_many_sources) {
        return ff_check_unsound(
            checker, FF_AFTER(pair.after), FF_AFTER(content->move),
            "slots share %s%u at offsets, but spilling to AGPRs on this GPU may ignore them",
            FF_OBJECT_NAME(&checker->after.function->objects[new.object]));
    }
    content->is_used = true;
    content->source = old.object;
    content->move = pair.after;
    return true;
}

static bool check_pair(slots_t *slots, const ff_step_t *step) {
    ff_checker_t *checker = slots->checker;
    ff_pair_t pair = {step->before.first, step->after.first};
    ff_slot_move_t old = ff_check_slot_move(checker, &checker->before, pair.before);
    ff_slot_move_t new = ff_check_slot_move(checker, &checker->after, pair.after);
    bool is_in_memory = checker->before.function->objects[old.object].stack_id == FF_STACK_DEFAULT;
    return check_form(checker, pair, old, new) && (!slots->contents || check_agprs(slots, pair, old, new)) &&
           (!is_in_memory || checker->graph.rank[step->block] == FF_NONE ||
            check_waiting_lanes(slots, pair, old, new));
}

/* Whether the move reaches waiting lanes, or its slot is also used by a move that differs in that. */
static bool involves_waiting_lanes(slots_t *slots, uint32_t instruction, ff_slot_move_t move,
                                   bool *is_mixed) {
    uint8_t lanes = lanes_of(slots, instruction, move);
    for (uint32_t dword = 0; dword < dword_count(move); dword++) {
        usage_t *usage = usage_of(slots->before, dword_key(move, dword));
        usage->lanes |= lanes;
        *is_mixed |= usage->lanes == FF_LANES_MIXED;
    }
    return *is_mixed || (lanes & FF_LANES_ALL);
}

/* Paths say nothing of waiting lanes, so a move that involves them may go only as part of a write-back. */
static bool check_removed(slots_t *slots, const ff_step_t *step, uint32_t instruction) {
    ff_checker_t *checker = slots->checker;
    const ff_side_t *side = &checker->before;
    ff_slot_move_t move = ff_check_slot_move(checker, side, instruction);
    bool is_mixed = false;
    if (move.meaning.is_scalar || (move.data->flags & FF_OPERAND_UNDEF) ||
        !involves_waiting_lanes(slots, instruction, move, &is_mixed))
        return true;
    bool is_save = move.meaning.effect == FF_DOES_SAVE;
    ff_range_t block = side->function->blocks[step->block].instructions;
    uint32_t restore = is_save ? ff_check_neighbour(side, block, instruction, -1) : instruction;
    uint32_t save = is_save ? instruction : ff_check_neighbour(side, block, instruction, 1);
    if (ff_check_is_slot_copy(checker, restore, save)) {
        ff_slot_move_t from = ff_check_slot_move(checker, side, restore);
        ff_slot_move_t to = ff_check_slot_move(checker, side, save);
        if ((!is_mixed || dword_key(from, 0) == dword_key(to, 0)) &&
            (is_save || (to.data->flags & FF_OPERAND_KILLED)))
            return true;
    }
    return ff_check_cannot_tell(checker, FF_BEFORE(instruction), FF_NOWHERE,
                                "a spill that waiting lanes may depend on was removed");
}

bool ff_check_slots(ff_checker_t *checker) {
    if (!FF_COUNT(checker->steps))
        return true;
    ff_check_read_exec(checker);
    g_autoptr(GHashTable) before = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) after = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree slot_content_t *contents = NULL;
    if (ff_check_ignores_spill_offset(checker->before.function->properties.gpu))
        contents = g_new0(slot_content_t, FF_COUNT(checker->after.function->objects) + 1);
    slots_t slots = {checker, contents, before, after};
    FF_EACH (step, checker->steps)
        if (step->is_pair && !check_pair(&slots, step))
            return false;
    FF_EACH (step, checker->steps) {
        if (step->is_pair || checker->graph.rank[step->block] == FF_NONE)
            continue;
        for (uint32_t i = step->before.first; i < ff_range_end(step->before); i++)
            if (checker->before.roles[i] == FF_ROLE_SLOT_MOVE && !check_removed(&slots, step, i))
                return false;
    }
    return true;
}
