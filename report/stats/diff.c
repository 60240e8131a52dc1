#include "report/stats/diff.h"

static bool is_known(const ff_row_pair_t *pair, ff_measure_t measure) {
    return pair->rows[FF_SIDE_A]->values[measure] != FF_UNKNOWN &&
           pair->rows[FF_SIDE_B]->values[measure] != FF_UNKNOWN;
}

/* How much worse the second value is; 0 if either is unknown. */
static int64_t growth_of(const ff_row_pair_t *pair, ff_measure_t measure) {
    int64_t change = pair->rows[FF_SIDE_B]->values[measure] - pair->rows[FF_SIDE_A]->values[measure];
    return is_known(pair, measure) ? change * ff_measures[measure].worse : 0;
}

static void add_to_changes(ff_diff_totals_t *changes, const ff_row_pair_t *pair) {
    changes->functions++;
    FF_EACH_MEASURE (measure, 0) {
        if (!is_known(pair, measure))
            continue;
        ff_change_t *change = &changes->of[measure];
        int64_t growth = growth_of(pair, measure);
        for (ff_diff_side_t side = 0; side < FF_SIDES; side++) {
            int64_t value = pair->rows[side]->values[measure];
            ff_total_add(measure, &change->total[side], change->functions, value);
            if (growth != 0)
                ff_total_add(measure, &change->affected[side], change->helped + change->hurt, value);
        }
        change->functions++;
        change->helped += growth < 0;
        change->hurt += growth > 0;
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
    int64_t score = FF_UNKNOWN;
    FF_EACH_MEASURE (measure, FF_LISTED) {
        int64_t growth = growth_of(pair, measure);
        if (growth == 0)
            continue;
        score = MAX(score, ff_measure_is(measure, FF_GATED) ? ABS(growth) : 0);
        if (pair->is_latest)
            rank(growth > 0 ? &diff->hurt[measure] : &diff->helped[measure], pair, measure, ABS(growth));
    }
    if (score != FF_UNKNOWN)
        rank(&diff->lists[FF_DIFF_PAGE], pair, FF_MEASURE_FRAME_AFTER, score);
}

static void compare(ff_diff_t *diff, const ff_row_pair_t *pair) {
    add_to_changes(&diff->stages[ff_pair_row(pair)->entry->stage], pair);
    rank_changes(diff, pair);
    if (!pair->is_latest)
        return;
    add_to_changes(&diff->latest, pair);
    for (ff_diff_side_t side = 0; side < FF_SIDES && is_known(pair, FF_MEASURE_FRAME_AFTER); side++)
        ff_distribution_add(&diff->frames[side], pair->rows[side]->values[FF_MEASURE_FRAME_AFTER]);
    int64_t growth = growth_of(pair, FF_MEASURE_FRAME_AFTER);
    if (growth != 0)
        ff_distribution_add(growth > 0 ? &diff->growth : &diff->shrinkage, ABS(growth));
}

static void note_failure(ff_diff_t *diff, const ff_row_pair_t *pair) {
    bool broke = pair->rows[FF_SIDE_B]->entry->failed;
    const ff_row_t *other = pair->rows[broke ? FF_SIDE_A : FF_SIDE_B];
    if (pair->rows[FF_SIDE_A]->entry->failed != broke)
        rank(&diff->lists[broke ? FF_DIFF_BROKE : FF_DIFF_MENDED], pair, FF_MEASURE_FRAME_AFTER,
             ff_row_size(other));
}

/* The stage at which a row without a match stands for a function that came or went. It is the last at which
 * anything matches, where only a row of a further corpus is left over; or, if nothing does, that side's last.
 */
static ff_stage_t stage_of_unmatched(const ff_row_pair_t *pairs, ff_diff_side_t side) {
    ff_stage_t matched = FF_LABEL_STAGE_COUNT;
    ff_stage_t last = FF_LABEL_STAGE_COUNT;
    FF_EACH (pair, pairs) {
        if (!pair->rows[side])
            continue;
        last = pair->rows[side]->entry->stage;
        matched = pair->rows[!side] ? last : matched;
    }
    return matched == FF_LABEL_STAGE_COUNT ? last : matched;
}

static void note_unmatched(ff_diff_t *diff, const ff_row_pair_t *pairs, const ff_row_pair_t *pair) {
    ff_diff_side_t side = pair->rows[FF_SIDE_A] ? FF_SIDE_A : FF_SIDE_B;
    const ff_row_t *row = pair->rows[side];
    if (row->entry->stage == stage_of_unmatched(pairs, side)) {
        rank(&diff->lists[side == FF_SIDE_A ? FF_DIFF_WENT : FF_DIFF_CAME], pair, FF_MEASURE_FRAME_AFTER,
             ff_row_size(row));
    }
}

ff_diff_t *ff_diff_new(const char *a, const char *b, const ff_query_t *query) {
    ff_diff_t *diff = g_new0(ff_diff_t, 1);
    diff->labels[FF_SIDE_A] = a;
    diff->labels[FF_SIDE_B] = b;
    diff->query = *query;
    FF_EACH_MEASURE (measure, 0)
        diff->helped[measure].limit = diff->hurt[measure].limit = query->top;
    for (ff_diff_list_t list = 0; list < FF_DIFF_LIST_COUNT; list++)
        diff->lists[list].limit = query->top;
    const ff_ranking_t of_gate = {.limit = MAX(query->top, FF_MIN_GATE_ROWS)};
    diff->lists[FF_DIFF_GROWN] = diff->lists[FF_DIFF_MISSING] = of_gate;
    diff->gate = (ff_gate_t){&diff->query, &diff->lists[FF_DIFF_GROWN], &diff->lists[FF_DIFF_MISSING],
                             .grown_callees = of_gate, .missing_callees = of_gate};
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
    ff_gate_judge(&diff->gate, pairs);
}

static void each_ranking(ff_diff_t *diff, void (*act)(ff_ranking_t *)) {
    FF_EACH_MEASURE (measure, 0) {
        act(&diff->helped[measure]);
        act(&diff->hurt[measure]);
    }
    for (ff_diff_list_t list = 0; list < FF_DIFF_LIST_COUNT; list++)
        act(&diff->lists[list]);
    act(&diff->gate.grown_callees);
    act(&diff->gate.missing_callees);
}

void ff_diff_finish(ff_diff_t *diff) {
    ff_gate_finish(&diff->gate);
    each_ranking(diff, ff_ranking_finish);
}

bool ff_diff_passes_gate(const ff_diff_t *diff) {
    return !diff->query.has_gate || ff_gate_failures(&diff->gate) + diff->lists[FF_DIFF_BROKE].count == 0;
}

void ff_diff_destroy(ff_diff_t *diff) {
    each_ranking(diff, ff_ranking_clear);
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++)
        ff_distribution_clear(&diff->frames[side]);
    ff_distribution_clear(&diff->shrinkage);
    ff_distribution_clear(&diff->growth);
    g_free(diff);
}
