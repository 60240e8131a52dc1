/* What following values along the CFG does not show about slot moves: waiting lanes, alignment, offsets that
 * the hardware ignores, and memory operands. */
#include "worker/check/checker.h"

enum {
    ACTIVE_LANES = 1 << 0,
    ALL_LANES = 1 << 1,
    MIXED = ACTIVE_LANES | ALL_LANES,
};

/* How one dword of a slot is used. */
typedef struct {
    uint8_t lanes;
    uint32_t move[ALL_LANES + 1]; /* one of `after` for ACTIVE_LANES, one for ALL_LANES */
    uint64_t partner;             /* the first dword of the other side that it was paired with */
    bool has_many_partners;
    bool has_half_save;
    bool has_full_restore;
} usage_t;

/* What a slot of `after` holds. */
typedef struct {
    bool is_used;
    bool has_offsets;
    bool has_many_sources;
    uint32_t source; /* a slot of `before` */
    uint32_t move;   /* the last one of `after` */
} tenancy_t;

typedef struct {
    ff_checker_t *checker;
    tenancy_t *tenancies; /* NULL if the GPU has no AGPRs */
    uint8_t *modes;       /* the lanes that are enabled at each instruction of `before`; NULL if never all */
    GHashTable *before;
    GHashTable *after;
} slots_t;

static uint8_t trace_block(const ff_checker_t *checker, uint32_t block, uint8_t mode, uint8_t *modes) {
    const ff_function_t *function = checker->before.function;
    ff_range_t range = function->blocks[block].instructions;
    for (uint32_t i = range.first; i < ff_range_end(range); i++) {
        ff_effect_t effect = ff_meaning_of(checker, &function->instructions[i]).effect;
        if (effect == FF_DOES_ENTER_STRICT)
            mode = ALL_LANES;
        else if (effect == FF_DOES_EXIT_STRICT)
            mode = ACTIVE_LANES;
        modes[i] = mode;
    }
    return mode;
}

static uint8_t *find_modes(const ff_checker_t *checker) {
    const ff_function_t *function = checker->before.function;
    bool has_strict = false;
    for (uint32_t name = 0; name < FF_COUNT(function->names); name++)
        has_strict |= checker->meanings[name].effect == FF_DOES_ENTER_STRICT;
    if (!has_strict)
        return NULL;
    uint8_t *modes = g_new0(uint8_t, FF_COUNT(function->instructions) + 1);
    g_autofree uint8_t *on_entry = g_new0(uint8_t, FF_COUNT(function->blocks) + 1);
    uint32_t *pending = NULL;
    on_entry[0] = ACTIVE_LANES;
    arrput(pending, 0);
    while (FF_COUNT(pending)) {
        uint32_t block = arrpop(pending);
        uint8_t mode = trace_block(checker, block, on_entry[block], modes);
        FF_EACH_IN (next, function->successors, function->blocks[block].successors) {
            if (mode & ~on_entry[*next])
                arrput(pending, *next);
            on_entry[*next] |= mode;
        }
    }
    arrfree(pending);
    return modes;
}

static uint8_t lanes_of(const slots_t *slots, uint32_t instruction, ff_slot_move_t move) {
    if (move.meaning.is_whole_wave)
        return ALL_LANES;
    return slots->modes ? slots->modes[instruction] : ACTIVE_LANES;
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
    if (lanes & ACTIVE_LANES)
        usage->move[ACTIVE_LANES] = move;
    if (lanes & ALL_LANES)
        usage->move[ALL_LANES] = move;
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
        if (is->lanes == MIXED && is->has_many_partners) {
            return ff_check_unsound(checker, FF_AFTER(is->move[ALL_LANES]), FF_AFTER(is->move[ACTIVE_LANES]),
                                    "%s%u is shared by a whole-wave spill and a per-lane one, whose waiting "
                                    "lanes may still need it",
                                    FF_OBJECT_NAME(&checker->after.function->objects[new.object]));
        }
        was->has_half_save |= old.meaning.bytes < 4 && old.meaning.effect == FF_DOES_SAVE;
        was->has_full_restore |= old.meaning.bytes >= 4 && old.meaning.effect == FF_DOES_RESTORE;
        if (was->has_half_save && was->has_full_restore)
            return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                        "a dword is saved in part and restored whole");
        if (was->lanes == MIXED && was->has_many_partners)
            return ff_check_cannot_tell(checker, FF_AFTER(was->move[ALL_LANES]),
                                        FF_AFTER(was->move[ACTIVE_LANES]),
                                        "a slot with both whole-wave and per-lane spills was split");
    }
    return true;
}

static uint32_t alignment_of(const ff_function_t *function, ff_slot_move_t move) {
    uint64_t bits = function->objects[move.object].alignment | (uint64_t)move.offset;
    return (uint32_t)(bits & -bits);
}

static bool access_follows(const ff_checker_t *checker, const ff_access_t *was, const ff_access_t *is,
                           ff_slot_move_t old, ff_slot_move_t new) {
    if (!ff_check_access_is_weaker(was, is, alignment_of(checker->after.function, new)))
        return false;
    if (is->flags & (FF_ACCESS_INVARIANT | FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS))
        return false;
    return is->pointer_kind == FF_POINTER_NONE ||
           (is->pointer_kind == FF_POINTER_OBJECT && is->pointer == new.object &&
            (is->offset == new.offset || (is->offset == was->offset && new.offset == old.offset)));
}

static bool check_form(ff_checker_t *checker, ff_pair_t pair, ff_slot_move_t old, ff_slot_move_t new) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    const ff_object_t *slot = &after->objects[new.object];
    if (alignment_of(after, new) < alignment_of(before, old))
        return ff_check_unsound(checker, FF_BOTH(pair), "a spill to %s%u is less aligned than it was",
                                FF_OBJECT_NAME(slot));
    ff_range_t was = before->instructions[pair.before].accesses;
    ff_range_t is = after->instructions[pair.after].accesses;
    bool follows = is.count == was.count || is.count == 0;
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
    tenancy_t *tenancy = &slots->tenancies[new.object];
    tenancy->has_offsets |= new.offset != 0;
    tenancy->has_many_sources |= tenancy->is_used && tenancy->source != old.object;
    if (tenancy->has_offsets && tenancy->has_many_sources) {
        return ff_check_unsound(
            checker, FF_AFTER(pair.after), FF_AFTER(tenancy->move),
            "slots share %s%u at offsets, but spilling to AGPRs on this GPU may ignore them",
            FF_OBJECT_NAME(&checker->after.function->objects[new.object]));
    }
    tenancy->is_used = true;
    tenancy->source = old.object;
    tenancy->move = pair.after;
    return true;
}

static bool check_pair(slots_t *slots, const ff_step_t *step) {
    ff_checker_t *checker = slots->checker;
    ff_pair_t pair = {step->before.first, step->after.first};
    ff_slot_move_t old = ff_check_slot_move(checker, &checker->before, pair.before);
    ff_slot_move_t new = ff_check_slot_move(checker, &checker->after, pair.after);
    return check_form(checker, pair, old, new) && (!slots->tenancies || check_agprs(slots, pair, old, new)) &&
           (old.meaning.is_scalar || checker->graph.rank[step->block] == FF_NONE ||
            check_waiting_lanes(slots, pair, old, new));
}

/* Whether the move reaches waiting lanes, or its slot is also used by a move that differs in that. */
static bool involves_waiting_lanes(slots_t *slots, uint32_t instruction, ff_slot_move_t move,
                                   bool *is_mixed) {
    uint8_t lanes = lanes_of(slots, instruction, move);
    for (uint32_t dword = 0; dword < dword_count(move); dword++) {
        usage_t *usage = usage_of(slots->before, dword_key(move, dword));
        usage->lanes |= lanes;
        *is_mixed |= usage->lanes == MIXED;
    }
    return *is_mixed || (lanes & ALL_LANES);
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
    g_autofree uint8_t *modes = find_modes(checker);
    g_autoptr(GHashTable) before = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) after = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree tenancy_t *tenancies = NULL;
    if (ff_check_ignores_spill_offset(checker->before.function->properties.gpu))
        tenancies = g_new0(tenancy_t, FF_COUNT(checker->after.function->objects) + 1);
    slots_t slots = {checker, tenancies, modes, before, after};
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
