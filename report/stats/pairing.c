#include "report/stats/pairing.h"

typedef bool (*likeness_fn)(const ff_entry_t *a, const ff_entry_t *b);

static bool have_one_corpus(const ff_entry_t *a, const ff_entry_t *b) {
    return g_str_equal(a->corpus, b->corpus);
}

static bool have_one_key(const ff_entry_t *a, const ff_entry_t *b) {
    return ff_digest_equal(&a->key, &b->key);
}

static bool is_only(const ff_row_pair_t *pair, ff_diff_side_t side) {
    return pair->rows[side] && !pair->rows[!side];
}

/* Those of the first label come first, from `first` on, and stay where they are. */
static void join(ff_row_pair_t *pairs, uint32_t first, likeness_fn are_alike) {
    for (uint32_t a = first; a < FF_COUNT(pairs); a++) {
        for (uint32_t b = a + 1; b < FF_COUNT(pairs) && is_only(&pairs[a], FF_SIDE_A); b++) {
            if (is_only(&pairs[b], FF_SIDE_B) &&
                (!are_alike || are_alike(pairs[a].rows[FF_SIDE_A]->entry, pairs[b].rows[FF_SIDE_B]->entry))) {
                pairs[a].rows[FF_SIDE_B] = pairs[b].rows[FF_SIDE_B];
                arrdel(pairs, b);
            }
        }
    }
}

static uint32_t count_only(const ff_row_pair_t *pairs, uint32_t first, ff_diff_side_t side) {
    uint32_t count = 0;
    for (uint32_t i = first; i < FF_COUNT(pairs); i++)
        count += is_only(&pairs[i], side);
    return count;
}

static void pair_stage(const ff_row_t *const rows[FF_SIDES], ff_stage_t stage, ff_row_pair_t **pairs) {
    uint32_t first = FF_COUNT(*pairs);
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++) {
        FF_EACH (row, rows[side]) {
            if (row->entry->stage != stage)
                continue;
            ff_row_pair_t pair = {0};
            pair.rows[side] = row;
            arrput(*pairs, pair);
        }
    }
    join(*pairs, first, have_one_corpus);
    join(*pairs, first, have_one_key);
    if (count_only(*pairs, first, FF_SIDE_A) == 1 && count_only(*pairs, first, FF_SIDE_B) == 1)
        join(*pairs, first, NULL);
}

void ff_pair_rows(const ff_row_t *a, const ff_row_t *b, ff_row_pair_t **pairs) {
    arrsetlen(*pairs, 0);
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++)
        pair_stage((const ff_row_t *[]){a, b}, stage, pairs);
    ff_stage_t latest = FF_STAGE_COUNT;
    FF_EACH (pair, *pairs)
        if (ff_pair_is_comparable(pair))
            latest = ff_pair_row(pair)->entry->stage;
    FF_EACH (pair, *pairs)
        pair->is_latest = ff_pair_is_comparable(pair) && ff_pair_row(pair)->entry->stage == latest;
}
