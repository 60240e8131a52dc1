#include "report/stats/diff_gate.h"

#define BIT(id) (1U << FF_MEASURE_##id)
#define SCRATCH (BIT(SCRATCH) | BIT(DYNAMIC_STACK))
#define SPILLS (BIT(VGPR_SPILLS) | BIT(SGPR_SPILLS))

G_STATIC_ASSERT(FF_MEASURE_COUNT <= 32);

static uint32_t measures_named(const char *name) {
    static const struct {
        const char *name;
        uint32_t measures;
    } groups[] = {
        {"scratch", SCRATCH},
        {"spills", SPILLS},
        {"registers", BIT(VGPRS) | BIT(AGPRS) | BIT(SGPRS)},
        {"frame", BIT(FRAME_AFTER)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        if (g_str_equal(name, groups[i].name))
            return groups[i].measures;
    FF_EACH_MEASURE (measure, FF_LISTED)
        if (g_str_equal(name, ff_measures[measure].name))
            return 1U << measure;
    return 0;
}

bool ff_gate_parse_measures(const char *names, uint32_t *measures, GError **error) {
    g_auto(GStrv) list = g_strsplit(*names ? names : ",", ",", -1);
    for (char **name = list; *name; name++) {
        if (!measures_named(*name)) {
            return FF_FAIL(
                error, FF_ERROR_USAGE,
                "--measure takes scratch, spills, registers, occupancy, frame, or one figure such as "
                "vgprs or lds; not '%s'",
                *name);
        }
        *measures |= measures_named(*name);
    }
    return true;
}

/* The worst change of one function. */
typedef struct {
    ff_ranked_t item; /* without an entry if nothing passes the limit */
    bool is_judged;
} finding_t;

static void judge_measures(finding_t *finding, ff_ranked_t change, uint32_t measures, int64_t limit) {
    FF_EACH_MEASURE (measure, 0) {
        int64_t old = change.old[measure];
        int64_t new = change.row.values[measure];
        if (!(measures >> measure & 1) || old == FF_UNKNOWN || new == FF_UNKNOWN)
            continue;
        finding->is_judged |= !change.is_new;
        change.measure = measure;
        change.score = (new - old) * ff_measures[measure].worse;
        /* No number of bytes allows a stack without a bound. */
        bool fails = change.score > (ff_measures[measure].unit == FF_UNIT_FLAG ? 0 : limit);
        if (fails && (!finding->item.row.entry || change.score >= finding->item.score))
            finding->item = change;
    }
}

/* Every kernel has registers and code, so only what a kernel can do without is growth from 0. */
static void judge_new_kernel(finding_t *finding, const ff_query_t *query, const ff_row_t *row) {
    uint32_t measures = (query->measures ? query->measures : SCRATCH) & (SCRATCH | SPILLS | BIT(LDS));
    judge_measures(finding, (ff_ranked_t){.row = *row, .is_new = true}, measures, query->gate);
}

static bool has_final_figures(const ff_row_t *row) {
    return row && row->values[FF_MEASURE_SCRATCH] != FF_UNKNOWN;
}

/* Inlining moves bytes from frame to frame, and leaves the final scratch as it was. */
static uint32_t measures_for(const ff_query_t *query, const ff_row_pair_t *pair) {
    if (query->measures)
        return query->measures;
    bool is_final = has_final_figures(pair->rows[FF_SIDE_A]) && has_final_figures(pair->rows[FF_SIDE_B]);
    return is_final && !query->has_stage ? SCRATCH : SCRATCH | BIT(FRAME_AFTER);
}

static void offer(ff_ranking_t *ranking, const finding_t *finding) {
    if (finding->item.row.entry)
        ff_ranking_offer(ranking, &finding->item);
}

static void judge_growth(ff_gate_t *gate, const ff_row_pair_t *pairs) {
    finding_t finding = {0};
    bool is_compared = false;
    bool is_kernel = false;
    FF_EACH (pair, pairs) {
        const ff_row_t *old = pair->rows[FF_SIDE_A];
        const ff_row_t *new = pair->rows[FF_SIDE_B];
        is_kernel |= has_final_figures(old) || has_final_figures(new);
        if (!ff_pair_is_comparable(pair))
            continue;
        ff_ranked_t change = {.row = *new};
        change.row.is_latest = pair->is_latest;
        memcpy(change.old, old->values, sizeof change.old);
        judge_measures(&finding, change, measures_for(gate->query, pair), gate->query->gate);
        is_compared = true;
        gate->compared_kernels |= has_final_figures(old) && has_final_figures(new);
    }
    bool is_in_old = false;
    FF_EACH (pair, pairs)
        is_in_old |= pair->rows[FF_SIDE_A] != NULL;
    FF_EACH (pair, pairs)
        if (!is_in_old && pair->rows[FF_SIDE_B]->is_latest && has_final_figures(pair->rows[FF_SIDE_B]))
            judge_new_kernel(&finding, gate->query, pair->rows[FF_SIDE_B]);
    gate->judged += finding.is_judged;
    gate->unjudged += is_compared && is_kernel && !finding.is_judged;
    bool is_chosen = gate->query->measures || gate->query->has_stage;
    offer(is_kernel || is_chosen ? gate->grown : &gate->grown_callees, &finding);
}

static void judge_loss(ff_gate_t *gate, const ff_row_pair_t *pairs) {
    const ff_row_t *last = NULL;
    bool is_in_new = false;
    bool is_kernel = false;
    FF_EACH (pair, pairs) {
        last = pair->rows[FF_SIDE_A] ? pair->rows[FF_SIDE_A] : last;
        is_in_new |= pair->rows[FF_SIDE_B] != NULL;
        is_kernel |= has_final_figures(pair->rows[FF_SIDE_A]);
    }
    gate->had_kernels |= is_kernel;
    if (last && !is_in_new) {
        ff_ranked_t item = {.score = is_kernel ? last->values[FF_MEASURE_SCRATCH] : ff_row_size(last),
                            .row = *last};
        ff_ranking_offer(is_kernel ? gate->missing : &gate->missing_callees, &item);
    }
}

void ff_gate_judge(ff_gate_t *gate, const ff_row_pair_t *pairs) {
    if (ff_gates_growth(gate->query))
        judge_growth(gate, pairs);
    if (gate->query->fails_on_missing)
        judge_loss(gate, pairs);
}

static void move_all(ff_ranking_t *from, ff_ranking_t *to) {
    FF_EACH (item, from->items)
        ff_ranking_offer(to, item);
    to->count += from->count - FF_COUNT(from->items);
    from->count = 0;
}

/* A kernel's final figures include its callees. Without any, each function stands for itself. */
void ff_gate_finish(ff_gate_t *gate) {
    if (!gate->compared_kernels)
        move_all(&gate->grown_callees, gate->grown);
    if (!gate->had_kernels)
        move_all(&gate->missing_callees, gate->missing);
}

uint64_t ff_gate_failures(const ff_gate_t *gate) {
    return gate->grown->count + (gate->compared_kernels ? 0 : gate->grown_callees.count) +
           gate->missing->count + (gate->had_kernels ? 0 : gate->missing_callees.count);
}

const char *ff_gate_note(const ff_ranked_t *item) {
    if (item->old[FF_MEASURE_DYNAMIC_STACK] == 0 && item->row.values[FF_MEASURE_DYNAMIC_STACK] == 1)
        return item->is_new ? "new kernel, with a dynamic stack" : "its stack became dynamic";
    return item->is_new ? "new kernel" : "";
}
