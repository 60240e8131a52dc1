/* Which bodies a label keeps. A body is stored only while its entry has a rank. Private to store/.
 *
 * A function that returns an int returns a status. */
#pragma once

#include "store/label_tables.h"

/* An entry with these figures now fills the slot. It takes a rank only if it `has_body`, but it needs none to
 * keep the rank that it has. */
int ff_ranks_enter(ff_label_t *label, const ff_slot_t *slot, const ff_figures_t *figures, bool has_body);

/* The slot is now empty. */
int ff_ranks_leave(ff_label_t *label, const ff_slot_t *slot);

/* Whether the slot has a rank, and no body that is whole and has these names. The key does not hold them. */
bool ff_ranks_want_body(const ff_label_t *label, const ff_slot_t *slot, uint64_t variable_fingerprint);

int ff_ranks_put_body(const ff_label_t *label, const ff_slot_t *slot, ff_recipe_t recipe,
                      ProtobufCBinaryData body, ProtobufCBinaryData variables);
