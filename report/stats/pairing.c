#include "report/stats/pairing.h"

typedef bool (*match_fn)(const ff_entry_t *a, const ff_entry_t *b);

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
static void join(ff_row_pair_t *pairs, uint32_t first, match_fn matches) {
    for (uint32_t a = first; a < FF_COUNT(pairs); a++) {
        for (uint32_t b = a + 1; b < FF_COUNT(pairs) && is_only(&pairs[a], FF_SIDE_A); b++) {
            if (is_only(&pairs[b], FF_SIDE_B) &&
                (!matches || matches(pairs[a].rows[FF_SIDE_A]->entry, pairs[b].rows[FF_SIDE_B]->entry))) {
                pairs[a].rows[FF_SIDE_B] = pairs[b].rows[FF_SIDE_B];
                arrdel(pairs, b);
            }
        }
    }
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
    uint32_t left[FF_SIDES] = {0};
    for (uint32_t i = first; i < FF_COUNT(*pairs); i++)
        for (ff_diff_side_t side = 0; side < FF_SIDES; side++)
            left[side] += is_only(&(*pairs)[i], side);
    if (left[FF_SIDE_A] == 1 && left[FF_SIDE_B] == 1)
        join(*pairs, first, NULL);
}

void ff_pair_rows(const ff_row_t *a, const ff_row_t *b, ff_row_pair_t **pairs) {
    arrsetlen(*pairs, 0);
    for (ff_stage_t stage = 0; stage < FF_LABEL_STAGE_COUNT; stage++)
        pair_stage((const ff_row_t *[]){a, b}, stage, pairs);
    ff_stage_t latest = FF_STAGE_FINAL;
    FF_EACH (pair, *pairs)
        if (ff_pair_is_comparable(pair) && ff_pair_row(pair)->entry->stage != FF_STAGE_FINAL)
            latest = ff_pair_row(pair)->entry->stage;
    FF_EACH (pair, *pairs) {
        const ff_row_t *row = ff_pair_row(pair);
        pair->is_latest =
            ff_pair_is_comparable(pair) &&
            (row->entry->stage == latest || (row->entry->stage == FF_STAGE_FINAL && row->is_latest));
    }
}
