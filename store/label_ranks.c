#include "store/label_ranks.h"

#include "store/record.h"

#include <string.h>

#define BODY_KEY(owner, which)                                                                               \
    ((MDB_val){FF_SLOT_PREFIX, &(ff_entry_key_t){.label = (owner)->tag, .slot = *(which)}})

static uint32_t find_rank(const ff_label_t *label, const ff_slot_t *slot) {
    for (uint32_t i = 0; i < label->rank_count; i++)
        if (memcmp(&label->ranks[i].slot, slot, sizeof *slot) == 0)
            return i;
    return FF_NONE;
}

/* The slot breaks a tie, so that the order of writing does not. */
static bool is_above(const ff_rank_t *a, const ff_rank_t *b) {
    if (a->frame_after != b->frame_after)
        return a->frame_after > b->frame_after;
    if (a->frame_before != b->frame_before)
        return a->frame_before > b->frame_before;
    return memcmp(&a->slot, &b->slot, sizeof a->slot) < 0;
}

/* The rank that a new entry of the stage must exceed, or NULL if there is room. */
static const ff_rank_t *lowest_if_full(const ff_label_t *label, ff_stage_t stage) {
    const ff_rank_t *lowest = NULL;
    size_t taken = 0;
    for (const ff_rank_t *rank = label->ranks; rank < label->ranks + label->rank_count; rank++) {
        if (rank->slot.stage != stage)
            continue;
        taken++;
        if (!lowest || is_above(lowest, rank))
            lowest = rank;
    }
    return taken < FF_KEPT_PER_STAGE ? NULL : lowest;
}

int ff_ranks_leave(ff_label_t *label, const ff_slot_t *slot) {
    uint32_t index = find_rank(label, slot);
    if (index == FF_NONE)
        return 0;
    int status = ff_label_delete(label, FF_TABLE_LABEL_BODIES, BODY_KEY(label, slot));
    label->ranks[index] = label->ranks[--label->rank_count];
    return status;
}

static int insert_rank(ff_label_t *label, const ff_rank_t *rank) {
    const ff_rank_t *lowest = lowest_if_full(label, rank->slot.stage);
    if (lowest && is_above(lowest, rank))
        return 0;
    int status = lowest ? ff_ranks_leave(label, &lowest->slot) : 0;
    if (label->rank_count == G_N_ELEMENTS(label->ranks))
        return FF_STATUS_DAMAGED_LABEL;
    label->ranks[label->rank_count++] = *rank;
    return status;
}

int ff_ranks_enter(ff_label_t *label, const ff_slot_t *slot, const ff_figures_t *figures, bool has_body) {
    ff_rank_t rank = {*slot, figures->frame_before, figures->frame_after};
    if (rank.frame_before == 0 && rank.frame_after == 0)
        return ff_ranks_leave(label, slot);
    uint32_t index = find_rank(label, slot);
    if (index == FF_NONE)
        return has_body ? insert_rank(label, &rank) : 0;
    label->ranks[index] = rank;
    return 0;
}

bool ff_ranks_want_body(const ff_label_t *label, const ff_slot_t *slot, uint64_t variable_fingerprint) {
    if (find_rank(label, slot) == FF_NONE)
        return false;
    MDB_val payload;
    if (ff_record_get(label->txn, FF_TABLE_LABEL_BODIES, BODY_KEY(label, slot), &payload) != 0)
        return true;
    g_auto(ff_arena_t) arena = {0};
    const Framefold__KeptBody *kept = ff_message_unpack_data(
        &arena, &framefold__kept_body__descriptor, (ProtobufCBinaryData){payload.mv_size, payload.mv_data});
    return !kept || ff_variables_fingerprint(kept->variables) != variable_fingerprint;
}

int ff_ranks_put_body(const ff_label_t *label, const ff_slot_t *slot, ff_recipe_t recipe,
                      ProtobufCBinaryData body, ProtobufCBinaryData variables) {
    Framefold__Recipe recipe_message = ff_recipe_to_message(recipe);
    Framefold__KeptBody message = FRAMEFOLD__KEPT_BODY__INIT;
    message.recipe = &recipe_message;
    message.body = body;
    message.variables = variables;
    return ff_label_put(label, FF_TABLE_LABEL_BODIES, BODY_KEY(label, slot), &message.base);
}
