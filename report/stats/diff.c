#include "report/stats/diff.h"

static bool is_known(const ff_row_pair_t *pair, ff_measure_t measure) {
    return pair->rows[FF_SIDE_A]->values[measure] != FF_UNKNOWN &&
           pair->rows[FF_SIDE_B]->values[measure] != FF_UNKNOWN;
}

/* 0 if either value is unknown. */
static int64_t growth_of(const ff_row_pair_t *pair, ff_measure_t measure) {
    if (!is_known(pair, measure))
        return 0;
    return pair->rows[FF_SIDE_B]->values[measure] - pair->rows[FF_SIDE_A]->values[measure];
}

static void add_to_changes(ff_change_t changes[FF_MEASURE_COUNT], const ff_row_pair_t *pair) {
    for (ff_measure_t measure = 0; measure < FF_MEASURE_COUNT; measure++) {
        if (!is_known(pair, measure))
            continue;
        ff_change_t *change = &changes[measure];
        int64_t growth = growth_of(pair, measure);
        change->functions++;
        change->helped += growth < 0;
        change->hurt += growth > 0;
        for (ff_diff_side_t side = 0; side < FF_SIDES; side++) {
            int64_t value = pair->rows[side]->values[measure];
            ff_accumulate(&change->total[side], value);
            ff_accumulate(&change->affected[side], growth ? value : 0);
        }
    }
}

static void rank(ff_ranking_t *ranking, const ff_row_pair_t *pair, ff_measure_t measure, int64_t score) {
    ff_ranked_t item = {.score = score, .measure = measure, .row = *ff_pair_row(pair)};
    item.row.is_latest = pair->is_latest;
    if (pair->rows[FF_SIDE_A])
        memcpy(item.old, pair->rows[FF_SIDE_A]->values, sizeof item.old);
    ff_ranking_offer(ranking, &item);
}

static void rank_changes(ff_diff_t *diff, const ff_row_pair_t *pair) {
    bool changed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(ff_listed_measures); i++) {
        ff_measure_t measure = ff_listed_measures[i];
        int64_t growth = growth_of(pair, measure);
        changed |= growth != 0;
        if (growth != 0 && pair->is_latest)
            rank(growth > 0 ? &diff->hurt[measure] : &diff->helped[measure], pair, measure, ABS(growth));
    }
    int64_t frame = growth_of(pair, FF_MEASURE_FRAME_AFTER);
    int64_t scratch = growth_of(pair, FF_MEASURE_SCRATCH);
    if (changed)
        rank(&diff->lists[FF_DIFF_PAGE], pair, FF_MEASURE_FRAME_AFTER, MAX(ABS(frame), ABS(scratch)));
}

static void compare(ff_diff_t *diff, const ff_row_pair_t *pair) {
    add_to_changes(diff->stages[ff_pair_row(pair)->entry->stage], pair);
    rank_changes(diff, pair);
    if (!pair->is_latest)
        return;
    add_to_changes(diff->latest, pair);
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++)
        ff_distribution_add(&diff->frames[side], pair->rows[side]->values[FF_MEASURE_FRAME_AFTER]);
    int64_t growth = growth_of(pair, FF_MEASURE_FRAME_AFTER);
    if (growth != 0)
        ff_distribution_add(growth > 0 ? &diff->growth : &diff->shrinkage, ABS(growth));
}

static void note_failure(ff_diff_t *diff, const ff_row_pair_t *pair) {
    const ff_row_t *a = pair->rows[FF_SIDE_A];
    const ff_row_t *b = pair->rows[FF_SIDE_B];
    if (a->entry->failed == b->entry->failed)
        return;
    rank(&diff->lists[b->entry->failed ? FF_DIFF_BROKE : FF_DIFF_MENDED], pair, FF_MEASURE_FRAME_AFTER,
         (b->entry->failed ? a : b)->values[FF_MEASURE_FRAME_AFTER]);
}

/* The stage at which a row without a match stands for a function that came or went. It is the last at which
 * anything matches, where only a row of a further corpus is left over; or, if nothing does, that side's last.
 */
static ff_stage_t stage_of_strangers(const ff_row_pair_t *pairs, ff_diff_side_t side) {
    ff_stage_t matched = FF_STAGE_COUNT;
    ff_stage_t last = FF_STAGE_COUNT;
    FF_EACH (pair, pairs) {
        if (!pair->rows[side])
            continue;
        last = pair->rows[side]->entry->stage;
        matched = pair->rows[!side] ? last : matched;
    }
    return matched == FF_STAGE_COUNT ? last : matched;
}

static void note_unmatched(ff_diff_t *diff, const ff_row_pair_t *pairs, const ff_row_pair_t *pair) {
    ff_diff_side_t side = pair->rows[FF_SIDE_A] ? FF_SIDE_A : FF_SIDE_B;
    const ff_row_t *row = pair->rows[side];
    if (row->entry->stage == stage_of_strangers(pairs, side)) {
        rank(&diff->lists[side == FF_SIDE_A ? FF_DIFF_WENT : FF_DIFF_CAME], pair, FF_MEASURE_FRAME_AFTER,
             row->values[FF_MEASURE_FRAME_AFTER]);
    }
}

static void check_gate(ff_diff_t *diff, const ff_row_pair_t *pairs) {
    const ff_row_pair_t *worst = NULL;
    ff_measure_t worst_measure = 0;
    int64_t most = diff->query.gate + 1;
    FF_EACH (pair, pairs) {
        for (size_t i = 0; ff_pair_is_comparable(pair) && i < G_N_ELEMENTS(ff_gated_measures); i++) {
            if (growth_of(pair, ff_gated_measures[i]) >= most) {
                worst = pair;
                worst_measure = ff_gated_measures[i];
                most = growth_of(pair, worst_measure);
            }
        }
    }
    if (worst)
        rank(&diff->lists[FF_DIFF_GROWN], worst, worst_measure, most);
}

ff_diff_t *ff_diff_new(const char *a, const char *b, const ff_query_t *query) {
    ff_diff_t *diff = g_new0(ff_diff_t, 1);
    diff->labels[FF_SIDE_A] = a;
    diff->labels[FF_SIDE_B] = b;
    diff->query = *query;
    for (ff_measure_t measure = 0; measure < FF_MEASURE_COUNT; measure++)
        diff->helped[measure].limit = diff->hurt[measure].limit = query->top;
    for (ff_diff_list_t list = 0; list < FF_DIFF_LIST_COUNT; list++)
        diff->lists[list].limit = query->top;
    diff->lists[FF_DIFF_GROWN].limit = MAX(query->top, FF_LEAST_OFFENDERS);
    diff->lists[FF_DIFF_PAGE].limit = query->page_rows;
    return diff;
}

void ff_diff_add(ff_diff_t *diff, const ff_row_pair_t *pairs) {
    uint32_t matched = 0;
    FF_EACH (pair, pairs) {
        bool is_matched = pair->rows[FF_SIDE_A] && pair->rows[FF_SIDE_B];
        matched += is_matched;
        if (ff_pair_is_comparable(pair))
            compare(diff, pair);
        else if (is_matched)
            note_failure(diff, pair);
        else
            note_unmatched(diff, pairs, pair);
    }
    if (matched > 0)
        diff->unmatched += FF_COUNT(pairs) - matched;
    if (diff->query.has_gate)
        check_gate(diff, pairs);
}

static void each_ranking(ff_diff_t *diff, void (*act)(ff_ranking_t *)) {
    for (ff_measure_t measure = 0; measure < FF_MEASURE_COUNT; measure++) {
        act(&diff->helped[measure]);
        act(&diff->hurt[measure]);
    }
    for (ff_diff_list_t list = 0; list < FF_DIFF_LIST_COUNT; list++)
        act(&diff->lists[list]);
}

void ff_diff_finish(ff_diff_t *diff) {
    each_ranking(diff, ff_ranking_finish);
}

bool ff_diff_passes_gate(const ff_diff_t *diff) {
    return !diff->query.has_gate || diff->lists[FF_DIFF_GROWN].count + diff->lists[FF_DIFF_BROKE].count == 0;
}

void ff_diff_destroy(ff_diff_t *diff) {
    each_ranking(diff, ff_ranking_clear);
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++)
        ff_distribution_clear(&diff->frames[side]);
    ff_distribution_clear(&diff->shrinkage);
    ff_distribution_clear(&diff->growth);
    g_free(diff);
}
