#include "report/stats/ranking.h"

static int by_rank(const void *first, const void *second) {
    const ff_ranked_t *a = first;
    const ff_ranked_t *b = second;
    if (a->score != b->score)
        return FF_COMPARE(b->score, a->score);
    const ff_entry_t *x = a->row.entry;
    const ff_entry_t *y = b->row.entry;
    int order = strcmp(x->module, y->module);
    order = order ? order : strcmp(x->function, y->function);
    order = order ? order : strcmp(x->gpu, y->gpu);
    order = order ? order : strcmp(x->corpus, y->corpus);
    return order ? order : FF_COMPARE(x->stage, y->stage);
}

static void cut(ff_ranking_t *ranking, uint32_t count) {
    while (FF_COUNT(ranking->items) > count)
        g_free((ff_entry_t *)arrpop(ranking->items).row.entry);
}

void ff_ranking_offer(ff_ranking_t *ranking, const ff_ranked_t *item) {
    uint32_t limit = ranking->limit;
    /* Once it has been cut, what ranks below the last that stayed can never come in. */
    bool was_cut = ranking->count++ >= 2 * (uint64_t)limit;
    if (limit == 0 || (was_cut && by_rank(item, &ranking->items[limit - 1]) > 0))
        return;
    arrput(ranking->items, *item);
    ff_row_t *row = &arrlast(ranking->items).row;
    ff_entry_t entry = *row->entry;
    entry.tuning = row->tuning; /* so that the copy holds it */
    row->entry = ff_entry_copy(&entry);
    row->tuning = row->entry->tuning;
    if (FF_COUNT(ranking->items) == 2 * limit)
        ff_ranking_finish(ranking);
}

void ff_ranking_finish(ff_ranking_t *ranking) {
    FF_SORT(ranking->items, by_rank);
    cut(ranking, ranking->limit);
}

void ff_ranking_clear(ff_ranking_t *ranking) {
    cut(ranking, 0);
    arrfree(ranking->items);
}
